-- The visits at which riders wait, and the gaps between them.
awaited AS (
    SELECT iif(:route_id IS NULL, route_id, place) AS key, true AS owns_absent, * FROM chosen
    -- Nobody waits at the last stop.
    WHERE position <> 'end' OR :stops NOT NULL
),
{stops/absent},
awaited_in_vain AS (SELECT * FROM absent_calls WHERE NOT is_last OR :stops NOT NULL),
{stops/gaps}
