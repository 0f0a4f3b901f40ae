-- Each party's excess wait in each view, from the gaps between its own buses. At worst, an unmeasured bus never came.
-- An unmeasured bus looks like a long gap. Unless the clause counts it, that gap is left out, and so is
-- the whole wait where over one bus in five is unmeasured.
CREATE TEMP TABLE excess_waits AS
WITH {contract/views},
{contract/covered_visits},
sole_runners AS MATERIALIZED (
    SELECT route_id, period_no FROM runners GROUP BY route_id, period_no HAVING min(party) = max(party)
),
-- The gaps are worked out again only for a view in which they can differ.
gap_views AS MATERIALIZED (
    SELECT view, sees, excuses,
           sees = 'worst' AND EXISTS (SELECT 1 FROM covered_visits WHERE subject = 'excess_wait'
                                      AND (visit_status = 'flagged' OR NOT is_own OR is_covered IS NULL)) AS drops_unmeasured
    FROM views
),
awaited AS (
    SELECT json_array(party, period_no, clause_no, excuses, drops_unmeasured) AS key, json_array(direction, stop_id, call_no) AS place,
           route_id, day AS service_date, visit_id, stop_order, stop_id, due_unix, passed_unix,
           CASE WHEN visit_status = 'clean' AND is_own AND is_covered THEN 'clean'
                WHEN visit_status = 'cancelled' AND is_own AND is_covered OR drops_unmeasured THEN 'skipped'
                ELSE 'flagged' END AS status,
           -- An absent run names no party, bus or kept value.
           (route_id, period_no) IN sole_runners AND clause_no NOT IN (
               SELECT clause_no FROM contract_conditions WHERE name NOT IN ('route', 'date', (SELECT party FROM contracts))) AS owns_absent
    FROM covered_visits
    CROSS JOIN trip_directions USING (row_id) CROSS JOIN (SELECT DISTINCT excuses, drops_unmeasured FROM gap_views)
    WHERE subject = 'excess_wait' AND position <> 'end' AND NOT (excuses AND excuse NOT NULL)
),
{stops/absent},
awaited_in_vain AS (SELECT * FROM absent_calls WHERE NOT is_last),
{stops/gaps}
SELECT {contract/line_key()}, view, {rounded(excess_ms, 100)} AS excess_tenths
FROM (SELECT party, period_no, clause_no, view,
             CASE WHEN sees = 'worst' OR sees = 'firm' AND counts_unmeasured THEN 500 * actual_squares / actual_sum
                  WHEN counts_unmeasured OR 5 * seen_count >= 4 * (due_count - cancelled_count) THEN 500 * sure_squares / sure_sum
             END - 500 * scheduled_squares / scheduled_sum AS excess_ms
      FROM (SELECT key ->> 0 AS party, key ->> 1 AS period_no, key ->> 2 AS clause_no, key ->> 3 AS excuses,
                   key ->> 4 AS drops_unmeasured, *,
                   EXISTS (SELECT 1 FROM contract_bands WHERE clause_no = key ->> 2) AS counts_unmeasured
            FROM gap_sums)
      JOIN gap_views USING (excuses, drops_unmeasured));
