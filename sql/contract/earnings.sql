-- What each party earned at each rate: in all, and on the units that are sure to have run.
-- Assured units are in proportion to a period's days, as the fee is.
CREATE TEMP TABLE earnings AS
WITH units_run AS MATERIALIZED (
    SELECT party, period_no, clause_no, sum(met) FILTER (WHERE view = 'official') AS units,
           coalesce(sum(met) FILTER (WHERE view = 'most_after_exceptions'), sum(met) FILTER (WHERE view = 'most')) AS sure_units,
           sum(met_count) FILTER (WHERE view = 'official') AS run_count
    FROM counted WHERE clause_no IN (SELECT clause_no FROM contract_clauses WHERE kind = 'rate')
    GROUP BY party, period_no, clause_no
    {if buses: UNION ALL
    SELECT party, period_no, clause_no, 1000 * sum(earning_count),
           1000 * sum(iif(unmeasured = 'apart', earning_count, min(earning_count, sure_count + unsure_excused_count - excused_count))),
           sum(earning_count)
    FROM bus_days JOIN contract_clauses USING (clause_no) WHERE kind = 'rate'
    GROUP BY party, period_no, clause_no}
)
SELECT *, {contract/earned(units)} AS earned, {contract/earned(sure_units)} AS sure_earned
FROM (SELECT party, period_no, clause_no, coalesce(units, 0) AS units, coalesce(sure_units, 0) AS sure_units,
             coalesce(run_count, 0) AS run_count, shortfall_ppm, excess_ppm, coalesce(own.rate_minor, terms.rate_minor) AS rate_minor,
             coalesce(own.assured_units, terms.assured_units) * day_count / full_day_count AS assured
      FROM accounts JOIN (SELECT DISTINCT period_no, clause_no FROM in_force WHERE day NOT LIKE 'period%') USING (period_no) JOIN contract_clauses AS terms USING (clause_no)
      LEFT JOIN contract_rates AS own USING (clause_no, party) LEFT JOIN units_run USING (party, period_no, clause_no)
      WHERE kind = 'rate' AND {contract/is_due(accounts.party)});
