-- The routes with enough trips that were allowed longer for stretched.sql to find anything.
WITH {scoped},
{figures/longer}
SELECT 'to look at closely' AS part, key, 'stretched' AS sign, sum(trips) AS suspect_count, trip_count, 0 AS size_s
FROM longer JOIN sizes USING (key)
GROUP BY key
HAVING suspect_count >= 5 AND {matters(suspect_count, trip_count)};
