-- The trips in scope that have a place in the timetable.
SELECT row_id, route_id, key AS direction, service_date, vehicle_plate, scheduled_departure_unix, scheduled_run_s,
       utc_offset_min, departure_delay_s, iif(status = 'clean', arrival_delay_s, NULL) AS delay_s,
       declared NOT NULL AS is_cancelled, exception_set NOT NULL AS is_excused
FROM scoped
WHERE status IN ('clean', 'flagged', 'cancelled') AND route_id NOT NULL AND service_date NOT NULL AND scheduled_run_s >= 0
