-- Clean trips that were due out in a minute of the day that is seldom used, and in which every trip left early. The key is the route.
WITH {scoped},
slots AS MATERIALIZED (
    SELECT key, count(*) AS trips, count(*) FILTER (WHERE departure_delay_s <= -300) AS left_early
    FROM scoped
    WHERE status = 'clean'
    GROUP BY key, local_minute
)
SELECT 'for the doubts' AS part, key, 'moved' AS sign, sum(trips * (left_early = trips AND 3 * trips <= busiest)) AS suspect_count,
       sum(trips) AS trip_count, 0 AS size_s
FROM (SELECT key, max(trips) AS busiest FROM slots GROUP BY key) JOIN slots USING (key)
GROUP BY key
HAVING suspect_count >= 5 AND 2 * suspect_count >= sum(left_early) AND {matters(suspect_count, trip_count)};
