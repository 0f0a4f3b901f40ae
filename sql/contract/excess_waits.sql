-- Each party's excess wait in each view, from the gaps between its own buses. At worst, an unmeasured bus never came.
-- An unmeasured bus looks like a long gap. Unless the clause counts it, that gap is left out, and so is
-- the whole wait where over one bus in five is unmeasured.
CREATE TEMP TABLE excess_waits AS
WITH {contract/views},
{stops/spell_ends},
{stops/gaps},
-- The gaps between measured buses are the same at worst. But an unmeasured first or last bus then leaves one, as a
-- cancelled one does. A spell with no measured bus is one gap.
worst_edges AS MATERIALIZED (
    SELECT key, sum(usual_s) AS more_scheduled_sum, sum(usual_s * usual_s) AS more_scheduled_squares,
           coalesce(sum(gap_s), 0) AS more_sum, coalesce(sum(gap_s * gap_s), 0) AS more_squares
    FROM (SELECT key, usual_s, CASE WHEN first_seen NOT NULL THEN abs(at_unix - iif(is_end, last_seen, first_seen))
                                    WHEN row_number() OVER (PARTITION BY spell) = 1 THEN last_due - first_due + 2 * usual_s END AS gap_s
          FROM spell_ends
          WHERE {stops/is_open(first_seen_due, last_seen_due, first_seen, last_seen)}
            AND NOT {stops/is_open(first_run_due, last_run_due, first_at, last_at)})
    GROUP BY key
)
SELECT {contract/line_key()}, view, {rounded(excess_ms, 100)} AS excess_tenths
FROM (SELECT party, period_no, clause_no, view,
             CASE WHEN sees = 'worst' AND more_sum NOT NULL
                  THEN 500 * (coalesce(actual_squares, 0) + more_squares) / (coalesce(actual_sum, 0) + more_sum)
                       - 500 * (scheduled_squares + more_scheduled_squares) / (scheduled_sum + more_scheduled_sum)
                  ELSE CASE WHEN sees = 'worst' OR sees = 'firm' AND counts_unmeasured THEN 500 * actual_squares / actual_sum
                            WHEN counts_unmeasured OR 5 * seen_count >= 4 * (due_count - cancelled_count) THEN 500 * sure_squares / sure_sum
                       END - 500 * scheduled_squares / scheduled_sum
             END AS excess_ms
      FROM (SELECT key ->> 0 AS party, key ->> 1 AS period_no, key ->> 2 AS clause_no, key ->> 3 AS excuses, *,
                   EXISTS (SELECT 1 FROM contract_bands WHERE clause_no = key ->> 2) AS counts_unmeasured
            FROM gap_sums LEFT JOIN worst_edges USING (key))
      JOIN views USING (excuses));
