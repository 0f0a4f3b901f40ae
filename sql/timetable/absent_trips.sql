-- A route's runs on the service day :date (:weekday 0 is Monday) that no row of the export matches.
SELECT trip_id, run.start_s, run.end_s
FROM gtfs_routes AS r
CROSS JOIN gtfs_patterns AS p ON pattern_no BETWEEN first_pattern_no AND last_pattern_no
CROSS JOIN gtfs_runs AS run ON run_no BETWEEN first_run_no AND last_run_no
CROSS JOIN gtfs_trips AS t ON t.trip_no = run.trip_no
WHERE r.route_no = :route_no
  AND run_no NOT IN (SELECT run_no FROM gtfs_matches
                     WHERE match_no BETWEEN :first_match_no AND :last_match_no AND run_no NOT NULL)
  AND {runs_on(p.service_no, :date, :weekday)}
ORDER BY run.start_s, trip_id;
