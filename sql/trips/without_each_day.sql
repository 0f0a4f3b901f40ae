-- The trips that are left without each day that has a clean one. The key is the date.
WITH {scoped},
{tallied},
{judged},
others AS (
    SELECT key, clean_count AS own_count,
           sum(clean_count) OVER () - clean_count AS trip_count, sum(late_count) OVER () - late_count AS late_count,
           sum(doubtful) OVER () - doubtful AS doubtful, sum(cancelled) OVER () - cancelled AS cancelled
    FROM judged
)
SELECT 'without_each_day.*' AS part, key, trip_count, late_count,
       (2000 * late_count + trip_count) / (2 * trip_count) / 10.0 AS late_pct, doubtful, cancelled
FROM others
WHERE own_count > 0
ORDER BY key;
