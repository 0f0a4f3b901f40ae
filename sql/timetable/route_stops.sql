-- The stops of a line's longest trip, in order.
WITH longest AS (
    SELECT first_stop_time_no, last_stop_time_no
    FROM json_each(:route_nos) AS wanted
    CROSS JOIN gtfs_routes AS r ON r.route_no = wanted.value
    CROSS JOIN gtfs_patterns ON pattern_no BETWEEN first_pattern_no AND last_pattern_no
    CROSS JOIN gtfs_runs AS run ON run_no = first_run_no
    CROSS JOIN gtfs_trips AS t ON t.trip_no = run.trip_no
    WHERE t.service_no BETWEEN :first_service_no AND :last_service_no
    ORDER BY last_stop_time_no - first_stop_time_no DESC, t.trip_no
    LIMIT 1
)
SELECT stop_id, stop_name
FROM longest
CROSS JOIN gtfs_stop_times ON stop_time_no BETWEEN first_stop_time_no AND last_stop_time_no
CROSS JOIN gtfs_stops USING (stop_no)
ORDER BY stop_time_no;
