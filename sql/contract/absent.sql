-- Runs of the timetable that no row of the export matches, once for each party that ran the route in the period.
linked AS MATERIALIZED (
    SELECT route_no, min(export_route_id) AS route_id, count(*) = 1 AND (SELECT party FROM contracts) = 'route' AS is_party
    FROM gtfs_route_links
    GROUP BY route_no
),
absent_runs AS (
    SELECT run.*, day.date, service_date, period_no, linked.*,
           (SELECT min(exception_id) FROM wide_exceptions AS e
            WHERE e.service_date = days.service_date AND vehicle_plate IS NULL AND coalesce(e.route_id = lower(linked.route_id), true)) AS excuse
    FROM linked CROSS JOIN days
    CROSS JOIN gtfs_delivery AS day ON route_date_no = linked.route_no * 100000000 + replace(service_date, '-', '')
    CROSS JOIN (SELECT route_no, first_pattern_no, last_pattern_no FROM gtfs_routes) AS r ON r.route_no = linked.route_no
    CROSS JOIN gtfs_patterns AS p ON pattern_no BETWEEN first_pattern_no AND last_pattern_no
    CROSS JOIN gtfs_runs AS run ON run_no BETWEEN first_run_no AND last_run_no
    WHERE timetabled > observed + flagged + cancelled + not_in_service
      AND {runs_on(p.service_no, day.date, (strftime('%w', days.service_date) + 6) % 7)}
      AND NOT EXISTS (SELECT 1 FROM gtfs_matches
                      WHERE match_no BETWEEN first_match_no AND last_match_no AND gtfs_matches.run_no = run.run_no)
),
-- In the shape of `shown`.
absent_trips AS (
    SELECT 'trips' AS counts, NULL AS row_id, 'run ' || run_no || ' ' || run.date AS trip_key, NULL AS likeness, 1 AS copy_count,
           NULL AS km, iif(is_party, route_id, owner.party) AS party, coalesce(is_party OR is_only, false) AS is_own,
           (SELECT trip_id FROM gtfs_trips WHERE trip_no = run.trip_no) AS trip_id, service_date AS day, route_id,
           NULL AS vehicle_plate, NULL AS device_id, 'absent' AS status, run.start_s / 60 % 1440 AS local_minute,
           end_s - run.start_s AS scheduled_run_s, excuse AS exception, sighting_no NOT NULL AS is_witnessed, false AS may_repeat,
           departure_unix - due_out_unix AS departure_s, departure_uncertainty_s AS departure_give_s,
           sighting_no NOT NULL AS is_departure_measured,
           arrival_unix - due_in_unix AS arrival_s, arrival_uncertainty_s AS arrival_give_s,
           sighting_no NOT NULL AS is_arrival_measured,
           true AS may_have_run, sighting_no NOT NULL AS has_run, sighting_no NOT NULL AS has_arrived
    FROM absent_runs AS run
    LEFT JOIN route_runners AS owner ON NOT is_party AND owner.route_no = run.route_no AND owner.period_no = run.period_no
    LEFT JOIN witnessed USING (trip_no, date, start_s)
)
