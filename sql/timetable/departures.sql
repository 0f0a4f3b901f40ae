-- What leaves a list of stops from :from_s to before :until_s of the service day :date
-- (:weekday 0 is Monday), on the routes :route_nos unless that is NULL.
SELECT departure_s + shift_s AS leaves_s, trip_id, run_no, position
FROM json_each(:stop_nos) AS here
CROSS JOIN gtfs_pattern_stops AS s ON s.stop_no = here.value
CROSS JOIN gtfs_patterns AS p USING (pattern_no)
CROSS JOIN gtfs_runs AS run ON run_no BETWEEN first_run_no AND last_run_no
CROSS JOIN gtfs_trips AS t ON t.trip_no = run.trip_no
CROSS JOIN gtfs_stop_times ON stop_time_no = first_stop_time_no + position
WHERE can_board AND (:route_nos IS NULL OR p.route_no IN (SELECT value FROM json_each(:route_nos) AS wanted))
  AND p.end_s >= :from_s AND run.end_s >= :from_s AND run.start_s < :until_s
  AND leaves_s >= :from_s AND leaves_s < :until_s
  AND {runs_on(p.service_no, :date, :weekday)}
ORDER BY leaves_s, trip_id;
