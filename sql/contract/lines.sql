-- Each line's amounts. Money is whole minor units throughout, and a share of a fee is rounded once, half up.
-- A bonus counts only so far as it holds at worst, and not at all in an incomplete statement.
CREATE TEMP TABLE lines AS
WITH {contract/fees},
{unless waits: excess_waits (party, period_no, clause_no, view, excess_tenths) AS (VALUES (NULL, NULL, NULL, NULL, NULL)),}
-- Steps short of a target are positive, and steps over it negative.
stepped AS MATERIALIZED (
    SELECT own.*, kind, unmeasured, penalty_minor, penalty_ppm, bonus_minor, bonus_ppm,
           coalesce(cap_minor, (view_fee * cap_ppm + 500000) / 1000000, 1 << 62) AS cap,
           coalesce(bonus_cap_minor, (view_fee * bonus_cap_ppm + 500000) / 1000000, 1 << 62) AS bonus_cap,
           coalesce(CASE
               WHEN kind <> 'target' OR iif(sees = 'worst', covered_count, met_count + against_count) < min_trips THEN 0
               WHEN excess_tenths > 10 * target_s THEN (excess_tenths - 10 * target_s + part_steps * (10 * step_s - 1)) / (10 * step_s)
               WHEN 1000000 * met < target_ppm * judged
                   THEN (target_ppm * judged - 1000000 * met + part_steps * (step_ppm * judged - 1)) / (step_ppm * judged)
               WHEN met_count + against_count < min_trips THEN 0
               WHEN subject = 'excess_wait' THEN -max(0, (10 * bonus_below_s - excess_tenths) / (10 * step_s))
               ELSE -max(0, (1000000 * met - bonus_from_ppm * judged) / (step_ppm * judged)) END, 0) AS steps
    FROM (SELECT counted.*, met + against AS judged, excess_tenths, incomplete, iif(sees = 'worst', sure_fee, fee) AS view_fee
          FROM counted CROSS JOIN fees USING (party, period_no) LEFT JOIN excess_waits USING (party, period_no, clause_no, view)) AS own
    CROSS JOIN contract_clauses USING (clause_no)
    WHERE kind <> 'rate'
),
priced AS (
    SELECT *, min(cap, max(-bonus_cap, uncapped)) AS amount
    -- The fee is split at a million so that no product can overflow.
    FROM (SELECT *, charges + iif(steps = 0, 0, sign(steps) * coalesce(
                        fixed, view_fee / 1000000 * ppm + (view_fee % 1000000 * ppm + 500000) / 1000000, 0)) AS uncapped
          FROM (SELECT *, abs(steps) * iif(steps > 0, penalty_minor, bonus_minor) AS fixed,
                          abs(steps) * iif(steps > 0, penalty_ppm, bonus_ppm) AS ppm
                FROM stepped))
),
-- The columns that are not summed are the official view's, since `min` picks its row.
gathered AS (
    SELECT {contract/line_key()},
           min(view <> 'official'), kind, unmeasured <> 'apart' AS holds, incomplete, amount AS firm, uncapped,
           steps, excess_tenths, met, judged, met_count, against_count, unmeasured_count, bands, exception_ids,
           -- The same after exceptions, for the line's explanation.
           group_concat(json_object('steps', steps, 'excess_tenths', excess_tenths, 'met', met, 'judged', judged, 'met_count', met_count,
                                    'against_count', against_count, 'uncapped', uncapped, 'bands', json(bands)))
               FILTER (WHERE view = 'after_exceptions') AS after,
           -- It is above the deduction only for a trip that is not charged, though its row shows it late.
           iif(sum(against_count) FILTER (WHERE view = 'least') > against_count, sum(amount) FILTER (WHERE view = 'least'),
               min(amount, coalesce(sum(amount) FILTER (WHERE view = 'least'), amount))) AS best,
           coalesce(sum(amount) FILTER (WHERE view = 'most'), amount) AS worst,
           coalesce(sum(amount) FILTER (WHERE view = 'after_exceptions'), amount) AS firm_after,
           coalesce(sum(amount) FILTER (WHERE view = 'most_after_exceptions'), sum(amount) FILTER (WHERE view = 'after_exceptions'),
                    sum(amount) FILTER (WHERE view = 'most'), amount) AS worst_after,
           coalesce(sum(uncapped) FILTER (WHERE view = 'most_after_exceptions') - sum(uncapped) FILTER (WHERE view = 'after_exceptions'),
                    sum(uncapped) FILTER (WHERE view = 'most') - uncapped, 0) AS uncapped_held
    FROM priced
    GROUP BY party, period_no, clause_no
)
SELECT *, iif(holds, max(0, worst_after - after_exceptions), 0) AS held
FROM (SELECT *, max(firm, CASE WHEN incomplete THEN 0 WHEN holds THEN min(0, worst) ELSE firm END) AS amount,
             max(firm_after, CASE WHEN incomplete THEN 0 WHEN holds THEN min(0, worst_after) ELSE firm_after END) AS after_exceptions
      FROM gathered);
