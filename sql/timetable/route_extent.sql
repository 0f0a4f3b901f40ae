-- The box around the stops at which a route's trips start and end.
SELECT min(lat_e7) AS south_e7, max(lat_e7) AS north_e7, min(lon_e7) AS west_e7, max(lon_e7) AS east_e7
FROM gtfs_routes AS r
CROSS JOIN gtfs_patterns ON pattern_no BETWEEN first_pattern_no AND last_pattern_no
CROSS JOIN gtfs_runs AS run ON run_no = first_run_no
CROSS JOIN gtfs_trips AS t ON t.trip_no = run.trip_no
CROSS JOIN gtfs_stop_times ON stop_time_no IN (first_stop_time_no, last_stop_time_no)
CROSS JOIN gtfs_stops USING (stop_no)
WHERE r.route_no = :route_no AND (lat_e7 OR lon_e7);
