-- Each departure of the services from ?1 to ?2: what tells it from others, and its calls.
SELECT route_id, json_array(start_s, coalesce(weekdays, 0), (
           SELECT stop_id FROM gtfs_stop_times CROSS JOIN gtfs_stops USING (stop_no) WHERE stop_time_no = first_stop_time_no)) AS departure,
       (SELECT group_concat(json_array(stop_id, arrival_s + shift_s, departure_s + shift_s))
        FROM gtfs_stop_times CROSS JOIN gtfs_stops USING (stop_no)
        WHERE stop_time_no BETWEEN first_stop_time_no AND last_stop_time_no) AS calls
FROM gtfs_runs CROSS JOIN gtfs_trips USING (trip_no) CROSS JOIN gtfs_routes USING (route_no) LEFT JOIN gtfs_calendar USING (service_no)
WHERE service_no BETWEEN ?1 AND ?2;
