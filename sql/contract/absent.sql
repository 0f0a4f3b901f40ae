-- Runs of the timetable that no row of the export matches, where some clause counts them.
counts_absent AS MATERIALIZED (
    SELECT 1 FROM contract_bands WHERE outcome = 'absent' LIMIT 1
),
-- Such a run names no party. It is that of the route's trips in the period, where those have only one.
runners AS MATERIALIZED (
    SELECT route_no, period_no, iif(min(party) = max(party), min(party), NULL) AS party
    FROM (SELECT DISTINCT route_id, service_date, party FROM counts_absent CROSS JOIN listed_trips)
    JOIN days USING (service_date) JOIN gtfs_route_links ON export_route_id = route_id
    GROUP BY route_no, period_no
),
linked AS MATERIALIZED (
    SELECT route_no, min(export_route_id) AS route_id,
           count(*) = 1 AND (SELECT party FROM contracts) = 'route' AS is_party
    FROM counts_absent CROSS JOIN gtfs_route_links
    GROUP BY route_no
),
absent_trips AS MATERIALIZED (
    SELECT NULL AS row_id, (SELECT trip_id FROM gtfs_trips WHERE trip_no = run.trip_no) AS trip_id,
           service_date, route_id, NULL AS vehicle_plate, NULL AS device_id,
           iif(is_party, route_id, runners.party) AS party, 'absent' AS status, run.start_s / 60 % 1440 AS local_minute,
           NULL AS arrival_delay_s, NULL AS departure_delay_s, run.end_s - run.start_s AS scheduled_run_s,
           (SELECT min(exception_id) FROM exceptions AS e
            WHERE trip_ids IS NULL AND vehicle_plate IS NULL AND coalesce(lower(e.route_id) = lower(linked.route_id), true)
              AND service_date BETWEEN coalesce(first_date, service_date) AND coalesce(last_date, service_date)) AS excuse,
           NULL AS rivalry
    FROM linked CROSS JOIN days
    CROSS JOIN gtfs_delivery AS day ON route_date_no = linked.route_no * 100000000 + replace(service_date, '-', '')
    LEFT JOIN runners ON runners.route_no = linked.route_no AND runners.period_no = days.period_no
    CROSS JOIN (SELECT route_no, first_pattern_no, last_pattern_no FROM gtfs_routes) AS r ON r.route_no = linked.route_no
    CROSS JOIN gtfs_patterns AS p ON pattern_no BETWEEN first_pattern_no AND last_pattern_no
    CROSS JOIN gtfs_runs AS run ON run_no BETWEEN first_run_no AND last_run_no
    WHERE timetabled > observed + flagged + cancelled + not_in_service
      AND {runs_on(p.service_no, day.date, (strftime('%w', days.service_date) + 6) % 7)}
      AND NOT EXISTS (SELECT 1 FROM gtfs_matches
                      WHERE match_no BETWEEN first_match_no AND last_match_no AND gtfs_matches.run_no = run.run_no)
)
