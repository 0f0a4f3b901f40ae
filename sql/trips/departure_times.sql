-- Each route's departure times, with the run times that they were given. The keys are route, minute and run time.
WITH {scoped},
{tallied}
SELECT 'the timetable as it was run' AS part, key AS route_id, key_2 AS minute, key_3 AS run_s,
       sum(row_count) AS trip_count, max(status = 'clean') AS has_clean_trip
FROM tallied
WHERE key NOT NULL
GROUP BY key, key_2, key_3
ORDER BY key, key_2, key_3;
