-- Finds a file of the feed whose counts in `gtfs_files` are not those of its table and its faults.
WITH kept (file, row_count) AS (
    SELECT 'agency.txt', count(*) FROM gtfs_agency
    UNION ALL SELECT 'stops.txt', count(*) FROM gtfs_stops
    UNION ALL SELECT 'routes.txt', count(*) FROM gtfs_routes
    UNION ALL SELECT 'calendar.txt', count(*) FROM gtfs_calendar
    UNION ALL SELECT 'calendar_dates.txt', count(*) FROM gtfs_calendar_dates
    UNION ALL SELECT 'shapes.txt', coalesce(max(point_no), 0) FROM gtfs_shape_points
    UNION ALL SELECT 'trips.txt', coalesce(max(trip_no), 0) FROM gtfs_trips
    UNION ALL SELECT 'stop_times.txt', coalesce(max(stop_time_no), 0) FROM gtfs_stop_times
    UNION ALL SELECT 'frequencies.txt', count(*) FROM gtfs_frequencies
    UNION ALL SELECT 'transfers.txt', count(*) FROM gtfs_transfers
    UNION ALL SELECT 'fare_attributes.txt', count(*) FROM gtfs_fare_attributes
    UNION ALL SELECT 'fare_rules.txt', count(*) FROM gtfs_fare_rules
    UNION ALL SELECT 'feed_info.txt', count(*) FROM gtfs_feed_info
    UNION ALL SELECT 'attributions.txt', count(*) FROM gtfs_attributions
), counts (file, rows_kept, rows_excluded, warnings) AS (
    SELECT file, row_count, 0, 0 FROM kept
    UNION ALL
    SELECT file, 0, count(DISTINCT source_line) FILTER (WHERE severity = 'exclude'), sum(severity = 'warn')
    FROM gtfs_faults
    GROUP BY file
    -- What is stated is taken away, which must leave nothing.
    UNION ALL
    SELECT file, -rows_kept, -rows_excluded, -warnings FROM gtfs_files
)
SELECT 'gtfs_files', 'the counts of ' || quote(file) || ' do not add up'
FROM gtfs_files
WHERE rows_read IS NOT rows_kept + rows_excluded OR imported IS NOT (rows_read NOT NULL)
   OR min(rows_kept, rows_excluded, warnings) < 0 OR max(rows_read, warnings) > 1000000000000
UNION ALL
SELECT 'gtfs_files', 'the counts of ' || quote(file) || ' are not what its table and gtfs_faults give'
FROM counts
GROUP BY file
HAVING sum(rows_kept) OR sum(rows_excluded) OR sum(warnings);
