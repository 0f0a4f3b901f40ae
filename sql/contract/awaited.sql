-- The visits at which riders wait for each party's buses, under each clause about excess wait.
{contract/views},
sole_runners AS MATERIALIZED (
    SELECT route_id, period_no FROM runners GROUP BY route_id, period_no HAVING min(party) = max(party)
),
waited_for AS MATERIALIZED (
    SELECT json_array(party, period_no, clause_no, excuses) AS key, row_id, direction, route_id, day, timepoints_only,
           is_own AND is_covered AS is_sure,
           -- An absent run names no party, bus or kept value.
           (route_id, period_no) IN sole_runners AND clause_no NOT IN (
               SELECT clause_no FROM contract_conditions WHERE name NOT IN ('route', 'date', (SELECT party FROM contracts))) AS owns_absent
    FROM covered CROSS JOIN trip_directions USING (row_id) CROSS JOIN (SELECT DISTINCT excuses FROM views)
    WHERE subject = 'excess_wait' AND NOT (excuses AND excuse NOT NULL)
),
{contract/covered_visits(waited_for)},
awaited AS (
    SELECT key, json_array(direction, stop_id, call_no) AS place, route_id, day AS service_date, visit_id, stop_order, stop_id,
           due_unix, passed_unix, owns_absent,
           CASE iif(is_sure, visit_status, NULL) WHEN 'clean' THEN 'clean' WHEN 'cancelled' THEN 'skipped' ELSE 'flagged' END AS status
    FROM covered_visits
    WHERE position <> 'end'
)
