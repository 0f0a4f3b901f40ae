-- Finds a count, date or capability of the feed in `meta` that is not what the feed's tables give.
WITH used_dates (date) AS (
    SELECT start_date FROM gtfs_calendar WHERE weekdays AND service_no IN (SELECT service_no FROM gtfs_patterns)
    UNION ALL
    SELECT end_date FROM gtfs_calendar WHERE weekdays AND service_no IN (SELECT service_no FROM gtfs_patterns)
    UNION ALL
    SELECT date FROM gtfs_calendar_dates WHERE exception_type = 1 AND service_no IN (SELECT service_no FROM gtfs_patterns)
), dates (key, date) AS (
    SELECT 'feed_first_date', min(date) FROM used_dates
    UNION ALL SELECT 'feed_last_date', max(date) FROM used_dates
    UNION ALL SELECT 'feed_start_date', (SELECT feed_start_date FROM gtfs_feed_info)
    UNION ALL SELECT 'feed_end_date', (SELECT feed_end_date FROM gtfs_feed_info)
    UNION ALL SELECT 'feed_date', coalesce((SELECT feed_start_date FROM gtfs_feed_info), min(date)) FROM used_dates
), derived (key, value) AS (
    SELECT key, iif(date IS NULL, NULL, printf('%04d-%02d-%02d', date / 10000, date / 100 % 100, date % 100)) FROM dates
    UNION ALL SELECT 'feed_date_inferred', iif((SELECT feed_start_date FROM gtfs_feed_info) IS NULL, 'true', 'false')
    UNION ALL SELECT 'feed_timezone', min(agency_timezone) FROM gtfs_agency
    UNION ALL SELECT 'feed_timezone', max(agency_timezone) FROM gtfs_agency
    UNION ALL SELECT 'feed_version', min(feed_version) FROM gtfs_feed_info
    UNION ALL SELECT 'feed_sha256', sha256 FROM sources
              WHERE kind = 'gtfs' AND (SELECT count(*) FROM sources WHERE kind = 'gtfs') = 1
    UNION ALL SELECT 'feed_stop_count', count(*) FROM gtfs_stops
    UNION ALL SELECT 'feed_route_count', count(*) FROM gtfs_routes
    UNION ALL SELECT 'feed_trip_count', max(trip_no) FROM gtfs_trips
    UNION ALL SELECT 'feed_stop_time_count', max(stop_time_no) FROM gtfs_stop_times
    UNION ALL SELECT 'feed_rows_read', sum(rows_read) FROM gtfs_files
    UNION ALL SELECT 'feed_rows_excluded', sum(rows_excluded) FROM gtfs_files
    UNION ALL SELECT 'feed_warnings', sum(warnings) FROM gtfs_files
    UNION ALL SELECT 'feed_latest_time_s', max(end_s) FROM gtfs_patterns
), capabilities (name, holds) AS (
    SELECT 'shapes', EXISTS (SELECT 1 FROM gtfs_shapes)
                     AND EXISTS (SELECT 1 FROM gtfs_runs CROSS JOIN gtfs_trips USING (trip_no) WHERE shape_no)
    UNION ALL SELECT 'transfers', EXISTS (SELECT 1 FROM gtfs_transfers)
    UNION ALL SELECT 'fares', EXISTS (SELECT 1 FROM gtfs_fare_attributes)
                          OR EXISTS (SELECT 1 FROM gtfs_files WHERE file = 'fare_leg_rules.txt' AND rows_read)
)
SELECT 'meta', key || ' should be ' || quote(derived.value) || ', not ' || quote(meta.value)
FROM derived LEFT JOIN meta USING (key)
WHERE coalesce(meta.value, '') <> coalesce(CAST(derived.value AS TEXT), '')
UNION ALL
SELECT 'meta', 'capabilities does not have ' || name || ' as the feed gives it'
FROM capabilities
WHERE holds <> coalesce((SELECT value ->> name FROM meta WHERE key = 'capabilities'), 0);
