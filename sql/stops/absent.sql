-- When each run of the timetable that no row matches was due at its stops. :routes is a JSON list of route numbers, and
-- :days lists each service day's date, first instant and weekday (0 is Monday).
short_days AS MATERIALIZED (
    SELECT route_no, date, day.value ->> 1 AS origin, day.value ->> 2 AS weekday, first_match_no, last_match_no
    FROM json_each(:routes) AS wanted CROSS JOIN json_each(:days) AS day
    CROSS JOIN gtfs_delivery ON route_date_no = wanted.value * 100000000 + (day.value ->> 0)
    WHERE timetabled > observed + flagged + cancelled + not_in_service
),
-- A run goes the way of the day's other runs that have its direction_id, or else its last stop.
timetabled_ways AS NOT MATERIALIZED (
    SELECT run_no, shift_s, headway_s, first_stop_time_no, last_stop_time_no,
           coalesce(direction_id, -(SELECT stop_no FROM gtfs_stop_times WHERE stop_time_no = last_stop_time_no)) AS way
    FROM gtfs_runs CROSS JOIN gtfs_trips USING (trip_no)
),
exported_ways AS MATERIALIZED (
    SELECT short_days.*, way, route_id, service_date, min(direction) AS direction
    FROM short_days CROSS JOIN gtfs_matches ON match_no BETWEEN first_match_no AND last_match_no
    CROSS JOIN timetabled_ways USING (run_no) CROSS JOIN trips USING (row_id) CROSS JOIN trip_directions USING (row_id)
    GROUP BY short_days.route_no, short_days.date, way, route_id, service_date
),
absent_calls AS MATERIALIZED (
    SELECT day.route_id, service_date, direction, stop_id, origin + shift_s + departure_s AS due_unix,
           row_number() OVER (PARTITION BY day.route_id, service_date, day.date, run_no, stop_no ORDER BY stop_time_no) AS call_no,
           stop_time_no = last_stop_time_no AS is_last
    FROM exported_ways AS day CROSS JOIN gtfs_routes USING (route_no)
    CROSS JOIN gtfs_patterns AS p ON pattern_no BETWEEN first_pattern_no AND last_pattern_no
    CROSS JOIN timetabled_ways AS run ON run_no BETWEEN first_run_no AND last_run_no AND run.way = day.way
    CROSS JOIN gtfs_stop_times ON stop_time_no BETWEEN first_stop_time_no AND last_stop_time_no
    CROSS JOIN gtfs_stops USING (stop_no)
    -- An export gives a run that has only a headway times of its own. A derived one has the nominal run's.
    WHERE (headway_s IS NULL OR (SELECT value ->> 'derived' FROM meta WHERE key = 'capabilities'))
      AND {runs_on(p.service_no, day.date, weekday)}
      AND NOT EXISTS (SELECT 1 FROM gtfs_matches
                      WHERE match_no BETWEEN first_match_no AND last_match_no AND gtfs_matches.run_no = run.run_no)
)
