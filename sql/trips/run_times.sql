-- Scheduled against actual run time, for clean trips with all four times. The keys are time of day and week.
WITH {scoped},
{trips/linked},
runs AS MATERIALIZED (
    SELECT key, key_2 AS week, arrived_late, scheduled_run_s AS scheduled_s,
           actual_arrival_unix - actual_departure_unix AS actual_s,
           arrival_delay_s - inherited_s >= (SELECT late_from_s FROM policy) AS is_late_itself
    FROM linked
),
bands AS (
    SELECT key, count(*) AS trip_count, sum(arrived_late) AS late_count, sum(is_late_itself) AS own_late_count,
           count(DISTINCT week) AS weeks,
           min(actual_s) AS shortest_s, max(actual_s) AS longest_s
    FROM runs
    GROUP BY key
),
ordered AS (
    SELECT key, kind, seconds, trips, sum(trips) OVER (PARTITION BY key, kind ORDER BY seconds ROWS UNBOUNDED PRECEDING) AS through
    FROM (SELECT key, 'scheduled' AS kind, scheduled_s AS seconds, count(*) AS trips FROM runs GROUP BY 3, 1
          UNION ALL SELECT key, 'actual', actual_s, count(*) FROM runs GROUP BY 3, 1)
),
weighed AS (SELECT *, trip_count AS total FROM ordered JOIN bands USING (key))
SELECT 'run_times.*' AS part, key, trip_count, late_count, own_late_count, weeks,
       ({percentile(seconds, trips, 50)} FILTER (WHERE kind = 'scheduled') + 300) / 600 / 10.0 AS scheduled_median_min,
       ({percentile(seconds, trips, 50)} FILTER (WHERE kind = 'actual') + 300) / 600 / 10.0 AS actual_median_min,
       {minutes(shortest_s)} AS actual_shortest_min,
       {minutes(longest_s)} AS actual_longest_min
FROM weighed
GROUP BY key;
