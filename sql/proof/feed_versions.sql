-- Finds versions of the timetable that do not follow one another, and service outside its version's dates.
WITH versions AS MATERIALIZED (
    SELECT *, lag(last_service_no, 1, 0) OVER in_order AS services_before, lag(last_trip_no, 1, 0) OVER in_order AS trips_before,
           row_number() OVER in_order AS place, lead(first_date) OVER in_order AS next_date
    FROM gtfs_versions
    WINDOW in_order AS (ORDER BY version_no)
), used AS MATERIALIZED (
    SELECT DISTINCT version_no, service_no FROM versions CROSS JOIN gtfs_trips ON trip_no BETWEEN first_trip_no AND last_trip_no
    WHERE first_stop_time_no
), dates (version_no, date) AS (
    SELECT version_no, iif(is_end, end_date, start_date)
    FROM used CROSS JOIN gtfs_calendar USING (service_no) CROSS JOIN (SELECT true AS is_end UNION ALL SELECT false)
    WHERE weekdays
    UNION ALL
    SELECT version_no, date
    FROM used CROSS JOIN gtfs_calendar_dates ON service_date_no BETWEEN used.service_no * 100000000 AND used.service_no * 100000000 + 99999999
    WHERE exception_type = 1
)
SELECT 'gtfs_versions', 'there is not one row for each of several feeds in sources'
FROM (SELECT count(*) AS feeds, sum(source_id IN (SELECT source_id FROM gtfs_versions)) AS listed FROM sources WHERE kind = 'gtfs')
WHERE (SELECT count(*) FROM gtfs_versions) <> iif(feeds > 1, feeds, 0) OR listed <> iif(feeds > 1, feeds, 0)
UNION ALL
SELECT 'gtfs_versions', 'version ' || version_no || ' does not follow the one before'
FROM versions
WHERE version_no <> place OR first_service_no <> services_before + 1 OR first_trip_no <> trips_before + 1
   OR last_date IS NOT iif(next_date IS NULL, NULL, CAST(strftime(
       '%Y%m%d', printf('%04d-%02d-%02d', next_date / 10000, next_date / 100 % 100, next_date % 100), '-1 day') AS INTEGER))
   OR (next_date IS NULL AND (last_service_no, last_trip_no)
                             <> ((SELECT max(service_no) FROM gtfs_services), (SELECT max(trip_no) FROM gtfs_trips)))
UNION ALL
SELECT 'gtfs_versions', 'version ' || version_no || ' has a trip under another''s service'
FROM used JOIN versions USING (version_no)
WHERE service_no NOT BETWEEN first_service_no AND last_service_no
UNION ALL
SELECT 'gtfs_versions', 'the dates of version ' || version_no || ' are not those of its services'
FROM versions LEFT JOIN dates USING (version_no)
GROUP BY version_no
HAVING min(date) IS NOT first_date OR max(date) > last_date
UNION ALL
SELECT 'meta', 'feed_sha256 is not that of the latest version'
FROM versions JOIN sources USING (source_id)
WHERE next_date IS NULL AND sha256 IS NOT (SELECT value FROM meta WHERE key = 'feed_sha256')
UNION ALL
SELECT 'gtfs_transfer_versions', 'there is not one row, with a version, for each row of gtfs_transfers'
WHERE (SELECT count(*) FROM gtfs_transfer_versions) <> (SELECT iif(EXISTS (SELECT 1 FROM gtfs_versions), count(*), 0) FROM gtfs_transfers)
   OR EXISTS (SELECT 1 FROM gtfs_transfer_versions
              WHERE version_no NOT IN (SELECT version_no FROM gtfs_versions) OR transfer_no NOT IN (SELECT transfer_no FROM gtfs_transfers));
