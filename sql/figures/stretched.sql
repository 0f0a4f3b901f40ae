-- Trips that were on time only because they were allowed longer than is usual, where most of those allowed longer were.
WITH {scoped},
{figures/longer}
SELECT 'for the doubts' AS part, scoped.key, 'stretched' AS sign,
       sum(past_threshold_s < 0 AND past_threshold_s + scheduled_run_s - usual_s >= 0) AS suspect_count, trip_count, 0 AS size_s
FROM scoped
CROSS JOIN longer ON longer.key = scoped.key AND longer.local_minute = scoped.local_minute
    AND is_weekend = (strftime('%w', service_date) IN ('0', '6'))
CROSS JOIN sizes ON sizes.key = scoped.key
WHERE status = 'clean' AND scheduled_run_s >= usual_s + 120
GROUP BY scoped.key
HAVING suspect_count >= 5 AND 5 * suspect_count >= 4 * count(*) AND count(DISTINCT strftime('%w', service_date)) >= 3
   AND {matters(suspect_count, trip_count)};
