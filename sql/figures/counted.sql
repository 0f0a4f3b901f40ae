-- Rows by key and status.
tallied AS (
    SELECT key, key_2, key_3, status, count(*) AS row_count, count(*) FILTER (WHERE arrived_late) AS late_count,
           {figures/trip_count()} AS trip_count{if departures: , {figures/left_far_early()} AS far_early_count}
    FROM scoped WHERE {wanted}
    GROUP BY {each_key} status
)
