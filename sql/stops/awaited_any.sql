-- As stops/awaited, for a rider who takes any bus: every route, direction and call at a stop is one place.
{scoped},
{stops/visited},
awaited AS (
    SELECT json_array('any', stop_id, 1) AS key, json_array('any', stop_id, 1) AS place, '' AS route_id, true AS owns_absent,
           service_date, visit_id, stop_order, stop_id, status, due_unix, passed_unix
    FROM chosen
    -- A bus that ends there takes nobody on.
    WHERE position <> 'end'
)
