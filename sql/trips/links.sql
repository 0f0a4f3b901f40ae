-- The timetable's id for each trip and the stop that its arrival is at, where the export gave them.
SELECT row_id, scheduled_trip_id, stop_id FROM trip_links;
