-- As stops/awaited_in_vain, for a rider who takes any bus.
{scoped},
awaited_in_vain AS (
    SELECT '' AS route_id, service_date, 'any' AS direction, stop_id, 1 AS call_no, due_unix
    FROM absent_calls
    WHERE NOT is_last AND (:direction IS NULL OR direction = :direction)
      -- The question may have left some routes out.
      AND route_id IN (SELECT route_id FROM scoped)
)
