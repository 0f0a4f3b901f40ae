-- Each stretch from one stop to the next that any trip runs, with its run times and the delay gained on it. Dwell is at its second stop.
WITH {scoped},
{stops/visited},
{tallied},
losses AS MATERIALIZED (
    SELECT key, sum(lost_s) AS lost_s, sum(trips) AS trips,
           json_group_array(json_array(service_date, lost_s, trips)) AS day_list
    FROM (SELECT * FROM daily_losses ORDER BY key, service_date)
    GROUP BY key
)
SELECT 'each segment' AS part, key, coalesce(trips, 0) AS trip_count, day_list,
       max(median_s) FILTER (WHERE kind = 'scheduled') AS scheduled_median_s,
       max(median_s) FILTER (WHERE kind = 'actual') AS actual_median_s,
       max(p10_s) FILTER (WHERE kind = 'actual') AS actual_p10_s,
       max(p90_s) FILTER (WHERE kind = 'actual') AS actual_p90_s,
       -- An export with one time for each visit shows no dwell at all.
       max(median_s) FILTER (WHERE kind = 'dwell' AND max_s > 0) AS dwell_median_s,
       {rounded(lost_s, trips)} AS mean_lost_s
FROM quantiles LEFT JOIN losses USING (key)
GROUP BY key
ORDER BY key;
