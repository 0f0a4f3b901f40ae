-- One run at one of its stops, counted from 0.
SELECT trip_id, route_id, coalesce(route_short_name, route_long_name) AS route_name,
       coalesce(stop_headsign, trip_headsign) AS headsign, s.stop_id, s.stop_name, s.platform_code,
       t.arrival_s + shift_s AS arrival_s, t.departure_s + shift_s AS departure_s,
       t.filled IS 2 OR t.timepoint IS 0 AS approximate, headway_s, t.pickup_type, t.drop_off_type,
       (SELECT stop_name FROM gtfs_stop_times CROSS JOIN gtfs_stops USING (stop_no)
        WHERE stop_time_no = last_stop_time_no) AS last_stop_name,
       route_type, coalesce((SELECT stop_timezone FROM gtfs_stops WHERE stop_no = s.parent_no), s.stop_timezone) AS zone
FROM gtfs_runs
CROSS JOIN gtfs_trips USING (trip_no)
CROSS JOIN gtfs_routes USING (route_no)
CROSS JOIN gtfs_stop_times AS t ON t.stop_time_no = first_stop_time_no + :position
CROSS JOIN gtfs_stops AS s ON s.stop_no = t.stop_no
WHERE run_no = :run_no;
