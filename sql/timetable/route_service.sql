-- The runs of each of a list of routes on the service day :date (:weekday 0 is Monday), or under any service of the version if that
-- is NULL. With :stop_nos or :place_stop_nos, only those that call at a stop of that list.
SELECT r.route_no, sum(last_run_no - first_run_no + 1) AS trip_count,
       min(start_s) AS first_departure_s, max(end_s) AS last_arrival_s
FROM json_each(:route_nos) AS wanted
CROSS JOIN gtfs_routes AS r ON r.route_no = wanted.value
CROSS JOIN gtfs_patterns AS p ON pattern_no BETWEEN first_pattern_no AND last_pattern_no
WHERE (:stop_nos IS NULL OR pattern_no IN (
        SELECT pattern_no FROM json_each(:stop_nos) AS here CROSS JOIN gtfs_pattern_stops ON stop_no = here.value))
  AND (:place_stop_nos IS NULL OR pattern_no IN (
        SELECT pattern_no FROM json_each(:place_stop_nos) AS here CROSS JOIN gtfs_pattern_stops ON stop_no = here.value))
  AND p.service_no BETWEEN :first_service_no AND :last_service_no
  AND (:date IS NULL OR {runs_on(p.service_no, :date, :weekday)})
GROUP BY r.route_no;
