-- The routes that call at any of a list of stops, on any day.
SELECT DISTINCT route_no
FROM json_each(:stop_nos) AS here
CROSS JOIN gtfs_pattern_stops ON stop_no = here.value
CROSS JOIN gtfs_patterns USING (pattern_no)
ORDER BY route_no;
