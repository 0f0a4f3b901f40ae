-- Routes on which nine clean trips in ten have one delay, other than none. The key is the route.
WITH {scoped},
by_delay AS MATERIALIZED (SELECT key, arrival_delay_s, count(*) AS trips FROM scoped WHERE status = 'clean' GROUP BY key, arrival_delay_s)
SELECT 'for the doubts' AS part, key, 'same_delay' AS sign, trips AS suspect_count, trip_count, arrival_delay_s AS size_s
FROM (SELECT key, sum(trips) AS trip_count FROM by_delay GROUP BY key) JOIN by_delay USING (key)
WHERE trips >= 10 AND 10 * trips >= 9 * trip_count AND arrival_delay_s <> 0;
