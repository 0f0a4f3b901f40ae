-- As stops/awaited, for a rider who takes any bus: every route, direction and call at a stop is one place.
awaited AS (
    SELECT json_array('any', stop_id, 1) AS key, json_array('any', stop_id, 1) AS place, '' AS route_id, true AS owns_absent,
           service_date, visit_id, stop_order, stop_id, status, due_unix, passed_unix
    FROM chosen
    -- A bus that ends there takes nobody on.
    WHERE position <> 'end'
),
{stops/absent},
awaited_in_vain AS (
    SELECT '' AS route_id, service_date, 'any' AS direction, stop_id, 1 AS call_no, due_unix
    FROM absent_calls
    WHERE NOT is_last AND (:direction IS NULL OR direction = :direction)
      -- The question may have left some routes out.
      AND route_id IN (SELECT route_id FROM scoped)
),
{stops/gaps}
