-- The trips that are left without each day that has a clean one. The key is the date.
WITH {scoped},
{tallied},
{judged},
others AS (
    SELECT key, clean_count AS own_count,
           sum(clean_count) OVER () - clean_count AS trip_count, sum(late_count) OVER () - late_count AS late_count,
           sum(cancelled) OVER () - cancelled AS cancelled,
           sum(flagged_trips) OVER () - flagged_trips AS flagged_trips, sum(seen_late) OVER () - seen_late AS seen_late,
           sum(close_on_time) OVER () - close_on_time AS close_on_time, sum(close_late) OVER () - close_late AS close_late,
           coalesce(outside_late, 0) - strays_late + coalesce(keyless_late, 0) AS strays_late,
           coalesce(outside_on_time, 0) - strays_on_time + coalesce(keyless_on_time, 0) AS strays_on_time
    FROM {if has_strays: anywhere}
         {unless has_strays: (SELECT 0 AS outside_late, 0 AS outside_on_time, 0 AS keyless_late, 0 AS keyless_on_time)}
    CROSS JOIN judged
)
SELECT 'without_each_day.*' AS part, key, trip_count, late_count,
       {percent(late_count, trip_count)} AS late_pct,
       {percent(trip_count - late_count, trip_count)} AS on_time_pct,
       cancelled, flagged_trips, seen_late, strays_late, strays_on_time, close_on_time, close_late
FROM others
WHERE own_count > 0
ORDER BY key;
