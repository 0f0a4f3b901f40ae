-- Every pattern, for a journey search. The view gtfs_calls has the stops and times of their runs.
SELECT route_no, service_no, trip_no, first_run_no, last_run_no, start_s, end_s, calls
FROM gtfs_patterns
ORDER BY pattern_no;
