-- The stops of the timetable's trip :trip_no, in order.
SELECT stop_time_no, stop_id
FROM gtfs_trips CROSS JOIN gtfs_stop_times ON stop_time_no BETWEEN first_stop_time_no AND last_stop_time_no
CROSS JOIN gtfs_stops USING (stop_no)
WHERE gtfs_trips.trip_no = :trip_no
ORDER BY stop_time_no;
