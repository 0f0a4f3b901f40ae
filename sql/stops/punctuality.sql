-- Visits that were early, on time and late: in all, at the start, middle and end, and at each stop or on each route.
WITH {scoped},
{stops/visited},
{tallied}
SELECT CASE kind WHEN 'all' THEN :part WHEN 'position' THEN :part || ' by position' ELSE :part || ' by stop or route' END AS part,
       counts.*, {percent(on_time_count, measured_count)} AS on_time_pct,
       median_s AS median_delay_s, p10_s AS p10_delay_s, p90_s AS p90_delay_s
FROM counts LEFT JOIN quantiles USING (kind, key)
ORDER BY kind, key;
