-- The visits at which riders wait for one route.
{scoped},
{stops/visited},
awaited AS (
    SELECT iif(:route_id IS NULL, route_id, place) AS key, true AS owns_absent, route_id, place, service_date, visit_id,
           stop_order, stop_id, due_unix, passed_unix,
           -- A bus that has only a headway to keep cannot be late, but riders do wait for it.
           iif(fault = 'headway_only', 'clean', status) AS status
    FROM chosen
    -- Nobody waits at the last stop.
    WHERE position <> 'end' OR :stops NOT NULL
)
