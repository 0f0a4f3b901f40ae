-- Late trips at each of :thresholds_s, a JSON list. The key is a clean trip's delay.
WITH {scoped},
{tallied},
counts AS (
    SELECT threshold.value AS key, coalesce(sum(row_count), 0) AS trip_count,
           coalesce(sum(row_count * (tallied.key >= threshold.value + late_from_s - threshold_s)), 0) AS late_count
    FROM policy CROSS JOIN json_each(:thresholds_s) AS threshold LEFT JOIN tallied
    GROUP BY 1
)
SELECT 'thresholds.*' AS part, *, {percent(late_count, trip_count)} AS late_pct,
       {percent(trip_count - late_count, trip_count)} AS on_time_pct
FROM counts
ORDER BY key;
