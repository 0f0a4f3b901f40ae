-- Each route's clean trips whose scheduled times are not the sealed timetable's. :routes is a JSON list of the
-- timetable's route numbers, and :days one of service days: each one's date, and the instant at which it begins.
WITH {scoped},
matched AS (
    SELECT route_id,
           max(abs(scheduled_arrival_unix / 60 - (day.value ->> 1) / 60 - end_s / 60),
               coalesce(abs(scheduled_departure_unix / 60 - (day.value ->> 1) / 60 - start_s / 60), 0)) AS apart_min
    FROM json_each(:routes) AS route CROSS JOIN json_each(:days) AS day
    CROSS JOIN gtfs_delivery ON route_date_no = route.value * 100000000 + (day.value ->> 0)
    CROSS JOIN gtfs_matches ON match_no BETWEEN first_match_no AND last_match_no
    CROSS JOIN scoped ON scoped.row_id = gtfs_matches.row_id
    CROSS JOIN gtfs_runs ON gtfs_runs.run_no = gtfs_matches.run_no
    WHERE status = 'clean' AND headway_s IS NULL
)
SELECT 'for the doubts' AS part, route_id AS key, 'off_timetable' AS sign, sum(apart_min >= 2) AS suspect_count,
       count(*) AS trip_count, 60 * max(apart_min) AS size_s
FROM matched
GROUP BY route_id
HAVING {matters(suspect_count, trip_count)};
