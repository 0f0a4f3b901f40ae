-- The trips that a witness saw reach their last stop, and that no clean row of the export stands for: the most delayed first.
-- :routes is a JSON list of route numbers, and :days lists each service day's date and first instant. Only routes and days
-- that the export has count. Where only a headway is promised, a row need not be found for its trip, so none is listed.
WITH days AS MATERIALIZED (
    SELECT value ->> 0 AS date, value ->> 1 AS origin FROM json_each(:days)
    WHERE value ->> 0 IN (SELECT date FROM gtfs_compared_dates)
), seen AS MATERIALIZED (
    SELECT min(sighting_no) AS sighting_no
    FROM archive_trips CROSS JOIN gtfs_trips USING (trip_no)
    WHERE arrival_unix NOT NULL AND NOT is_cancelled AND date IN (SELECT date FROM days)
      AND route_no IN (SELECT route_no FROM gtfs_route_links WHERE route_no IN (SELECT value FROM json_each(:routes)))
      AND trip_no NOT IN (SELECT trip_no FROM gtfs_frequencies WHERE exact_times IS NOT 1)
    GROUP BY trip_no, date, start_s
), linked AS MATERIALIZED (
    SELECT sighting_no, min(row_id) AS row_id, max(status = 'clean') AS is_measured
    FROM witness_links CROSS JOIN trips USING (row_id)
    WHERE sighting_no IN seen
    GROUP BY sighting_no
), unmeasured AS MATERIALIZED (
    SELECT sighting_no, row_id, g.trip_id, date, route_id, vehicle, arrival_unix, arrival_uncertainty_s,
           coalesce((SELECT status FROM trips WHERE trips.row_id = linked.row_id), 'absent') AS in_export,
           arrival_unix - origin - start_s - (last.arrival_s - first.departure_s) AS delay_s
    FROM seen LEFT JOIN linked USING (sighting_no)
    CROSS JOIN archive_trips USING (sighting_no) CROSS JOIN days USING (date)
    CROSS JOIN gtfs_trips AS g USING (trip_no) CROSS JOIN gtfs_routes USING (route_no)
    CROSS JOIN gtfs_stop_times AS first ON first.stop_time_no = first_stop_time_no
    CROSS JOIN gtfs_stop_times AS last ON last.stop_time_no = last_stop_time_no
    WHERE is_measured IS NOT 1
), judged AS (
    SELECT *, delay_s >= (SELECT late_from_s FROM settings) AS is_late FROM unmeasured
)
SELECT 'each unmeasured trip' AS part, *, count(*) OVER () AS unmeasured_count, sum(is_late) OVER () AS unmeasured_late_count,
       sum(in_export = 'absent') OVER () AS absent_count
FROM judged
ORDER BY delay_s DESC, sighting_no;
