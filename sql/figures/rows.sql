-- Rows by key and status, where trips that contest an id need not be told apart. That takes far longer.
tallied AS (
    SELECT key, key_2, key_3, status,
           count(*) AS row_count, count(*) FILTER (WHERE arrived_late) AS late_count
    FROM scoped WHERE {wanted}
    GROUP BY {each_key} status
)
