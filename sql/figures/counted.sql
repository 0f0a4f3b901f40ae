-- Rows by key and status.
tallied AS (
    SELECT false AS is_total, key, key_2, key_3, status,
           count(*) AS row_count, count(*) FILTER (WHERE arrived_late) AS late_count,
           -- Rows that contest one trip count once.
           count(*) - count(conflict_group) + count(DISTINCT conflict_group) AS trip_count
    FROM scoped
    GROUP BY key, key_2, key_3, status
)
