-- The trips that share a vehicle, each block's in order of time. A trip that repeats at a headway has many vehicles.
SELECT block_id, run_no, trip_no, start_s, end_s
-- The first line spares a feed with no blocks the search.
FROM (SELECT 1 FROM gtfs_trips WHERE block_id NOT NULL LIMIT 1)
CROSS JOIN gtfs_runs CROSS JOIN gtfs_trips USING (trip_no)
WHERE block_id NOT NULL AND trip_no NOT IN (SELECT trip_no FROM gtfs_frequencies)
ORDER BY block_id, start_s, end_s, trip_no;
