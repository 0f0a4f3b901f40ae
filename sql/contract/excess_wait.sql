-- Each party's excess wait, from the gaps between its own buses: of them all, and of those that no exception covers.
sole_runners AS MATERIALIZED (
    SELECT route_id, period_no FROM listed_trips JOIN days USING (service_date)
    GROUP BY route_id, period_no HAVING min(party) = max(party)
),
awaited AS (
    SELECT json_array(party, period_no, clause_no, is_whole) AS key, json_array(direction, stop_id, call_no) AS place,
           route_id, service_date, visit_id, stop_order, stop_id, due_unix, passed_unix,
           iif(status = 'cancelled', 'skipped', status) AS status,
           -- An absent run names no party, bus or kept value.
           (route_id, period_no) IN sole_runners AND clause_no NOT IN (
               SELECT clause_no FROM contract_conditions WHERE name NOT IN ('route', 'date', (SELECT party FROM contracts))) AS owns_absent
    FROM (SELECT 1 FROM in_force WHERE subject = 'excess_wait' LIMIT 1) CROSS JOIN covered_visits
    CROSS JOIN trip_directions USING (row_id) CROSS JOIN (SELECT 1 AS is_whole UNION ALL SELECT 0)
    WHERE subject = 'excess_wait' AND position <> 'end' AND (is_whole OR excuse IS NULL)
),
{stops/absent},
awaited_in_vain AS (SELECT * FROM absent_calls WHERE NOT is_last),
{stops/gaps},
-- An unmeasured bus looks like a long gap. Unless the clause counts it, that gap is left out, and so is
-- the whole wait where over one bus in five is unmeasured.
excess_waits AS MATERIALIZED (
    SELECT party, period_no, clause_no, view, sign(excess_ms) * ((abs(excess_ms) + 50) / 100) AS excess_tenths
    FROM (SELECT party, period_no, clause_no, view,
                 CASE WHEN view = 'most' OR view <> 'least' AND counts_unmeasured THEN 500 * actual_squares / actual_sum
                      WHEN counts_unmeasured OR 5 * seen_count >= 4 * (due_count - cancelled_count) THEN 500 * sure_squares / sure_sum
                 END - 500 * scheduled_squares / scheduled_sum AS excess_ms
          FROM (SELECT key ->> 0 AS party, key ->> 1 AS period_no, key ->> 2 AS clause_no, key ->> 3 AS is_whole, *,
                       EXISTS (SELECT 1 FROM contract_bands WHERE clause_no = key ->> 2) AS counts_unmeasured
                FROM gap_sums)
          JOIN views ON is_whole = (view <> 'after_exceptions'))
)
