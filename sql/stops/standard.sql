-- Visits inside a standard's windows, by route and in all. Each window is a JSON object, or NULL where the standard has none.
WITH {scoped},
{stops/visited},
windows AS MATERIALIZED (
    SELECT kind, coalesce(bounds ->> 'earliest_s', -1 << 40) AS from_s, coalesce(bounds ->> 'latest_s', 1 << 40) AS to_s
    FROM (SELECT 'departure' AS kind, :departure AS bounds UNION ALL SELECT 'arrival', :arrival UNION ALL SELECT 'midpoint', :midpoint)
    WHERE bounds NOT NULL
),
-- A bus is judged as it leaves a stop, unless that is its last or the standard judges only arrivals.
events AS (
    SELECT route_id, status, from_s, to_s, uncertainty_s, iif(kind = 'arrival', coalesce(came_in - due_in, delay_s), delay_s) AS delay_s
    FROM visited CROSS JOIN windows ON kind = CASE
        WHEN position = 'start' THEN 'departure' WHEN position = 'end' THEN 'arrival'
        WHEN :midpoint NOT NULL THEN 'midpoint' WHEN :departure NOT NULL THEN 'departure' ELSE 'arrival' END
    WHERE position <> 'middle' OR NOT :ends_only AND (is_timepoint IS NOT false OR NOT :timing_points)
),
by_route AS MATERIALIZED (
    SELECT route_id, count(*) AS row_count, sum(status = 'clean' OR (status = 'skipped' AND :cancelled_count_against)) AS measured_count,
           sum(status = 'clean' AND delay_s BETWEEN from_s AND to_s) AS on_time_count, sum(status IN ('flagged', 'unmeasured')) AS unknown_count,
           -- Derived times that are too close to an edge of the window to call, inside it and outside.
           count(*) FILTER (WHERE status = 'clean' AND delay_s BETWEEN from_s AND to_s
                              AND delay_s NOT BETWEEN from_s + uncertainty_s AND to_s - uncertainty_s) AS close_inside,
           count(*) FILTER (WHERE status = 'clean' AND delay_s NOT BETWEEN from_s AND to_s
                              AND delay_s BETWEEN from_s - uncertainty_s AND to_s + uncertainty_s) AS close_outside
    FROM events
    GROUP BY route_id
),
scores AS (
    SELECT :total_part AS part, 'all' AS key, true AS is_total, sum(row_count) AS row_count, sum(measured_count) AS measured_count,
           sum(on_time_count) AS on_time_count, sum(unknown_count) AS unknown_count,
           sum(close_inside) AS close_inside, sum(close_outside) AS close_outside
    FROM by_route HAVING count(*) > 0
    UNION ALL
    SELECT :part, route_id, false, row_count, measured_count, on_time_count, unknown_count, close_inside, close_outside
    FROM by_route WHERE route_id NOT NULL
)
SELECT *, {percent(on_time_count, measured_count)} AS on_time_pct FROM scores;
