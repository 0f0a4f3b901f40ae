-- The timetabled trips of :routes, a JSON list of route numbers, and what the archives show of them: in all, by the hour
-- in which they were due out, and by route. :days lists each service day's date, first instant and weekday (0 is Monday).
WITH days AS MATERIALIZED (
    SELECT value ->> 0 AS date, value ->> 1 AS origin, value ->> 2 AS weekday FROM json_each(:days)
), running AS MATERIALIZED (
    SELECT wanted.value AS route_no, first_run_no, last_run_no, origin
    FROM json_each(:routes) AS wanted
    CROSS JOIN gtfs_routes AS r ON r.route_no = wanted.value
    CROSS JOIN gtfs_patterns AS p ON pattern_no BETWEEN first_pattern_no AND last_pattern_no
    CROSS JOIN days
    WHERE {runs_on(p.service_no, days.date, weekday)}
), counted (route_no, hour, timetabled, in_gap, seen, arrived) AS (
    SELECT route_no, start_s / 3600, 1,
           coalesce((SELECT to_unix FROM archive_spans WHERE from_unix <= origin + start_s ORDER BY from_unix DESC)
                    < origin + end_s, 1), 0, 0
    FROM running CROSS JOIN gtfs_runs ON run_no BETWEEN first_run_no AND last_run_no
    UNION ALL
    SELECT route_no, start_s / 3600, 0, 0, 1, count(arrival_unix) > 0
    FROM archive_trips CROSS JOIN gtfs_trips USING (trip_no)
    WHERE date IN (SELECT date FROM days) AND route_no IN (SELECT value FROM json_each(:routes))
    GROUP BY trip_no, date, start_s
), cells AS MATERIALIZED (
    SELECT route_no, hour, sum(timetabled) AS timetabled, sum(in_gap) AS in_gap, sum(seen) AS seen, sum(arrived) AS arrived
    FROM counted
    GROUP BY route_no, hour
), parts (part) AS (
    VALUES ('answer'), ('hours.*'), ('routes.*')
)
SELECT part, CASE part WHEN 'hours.*' THEN printf('%02d:00', hour) WHEN 'routes.*' THEN route_id END AS key,
       sum(timetabled) AS timetabled_count, sum(timetabled - in_gap) AS recorded_count, sum(in_gap) AS in_gap_count,
       sum(seen) AS seen_count, sum(arrived) AS arrival_count
FROM parts CROSS JOIN cells CROSS JOIN gtfs_routes USING (route_no)
GROUP BY part, key
ORDER BY part, iif(part = 'hours.*', hour, route_no);
