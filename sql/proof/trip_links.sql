-- Finds a link that is of no row, or that links to nothing.
SELECT 'trip_links', 'row ' || row_id || ' is not in trips, or has neither id'
FROM trip_links
WHERE row_id NOT BETWEEN 1 AND (SELECT coalesce(max(row_id), 0) FROM trips)
   OR coalesce(scheduled_trip_id, stop_id) IS NULL;
