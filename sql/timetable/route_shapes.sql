-- The shapes that a line's runs follow, the most used first.
SELECT shape_id, direction_id, count(*) AS trip_count, min(trip_headsign) AS headsign, first_point_no, last_point_no
FROM json_each(:route_nos) AS wanted
CROSS JOIN gtfs_routes AS r ON r.route_no = wanted.value
CROSS JOIN gtfs_patterns ON pattern_no BETWEEN first_pattern_no AND last_pattern_no
CROSS JOIN gtfs_runs AS run ON run_no BETWEEN first_run_no AND last_run_no
CROSS JOIN gtfs_trips AS t ON t.trip_no = run.trip_no
CROSS JOIN gtfs_shapes USING (shape_no)
WHERE t.service_no BETWEEN :first_service_no AND :last_service_no
GROUP BY shape_no, direction_id
ORDER BY trip_count DESC, shape_no, direction_id;
