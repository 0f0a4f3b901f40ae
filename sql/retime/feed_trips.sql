-- The timetable's trip for each of :row_ids, where both give it the same times. A trip that repeats by headway has no times of its own.
SELECT matches.row_id, trip_no
FROM gtfs_matches AS matches CROSS JOIN gtfs_runs USING (run_no) CROSS JOIN trips ON trips.row_id = matches.row_id
WHERE matches.row_id IN (SELECT value FROM json_each(:row_ids)) AND NOT retimed
  AND abs(end_s - start_s - (scheduled_arrival_unix - scheduled_departure_unix)) < 60
  AND trip_no NOT IN (SELECT trip_no FROM gtfs_frequencies);
