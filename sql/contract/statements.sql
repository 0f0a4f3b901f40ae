-- Each party's statement for each period: a row for each of its lines, with the statement's own figures beside it.
WITH {contract/fees},
added AS (
    SELECT party, period_no, sum(amount) AS sum_official, sum(after_exceptions) AS sum_after, sum(firm_after) AS sum_with_bonus,
           sum(best) AS sum_least, sum(max(amount, worst)) AS sum_most, sum(held) AS sum_held,
           sum(iif(kind = 'trip_charge' AND holds, uncapped_held, held)) AS sum_uncapped_held, group_concat(exception_ids) AS of_lines
    FROM lines
    GROUP BY party, period_no
),
capped AS (
    SELECT *, {contract/within_caps(sum_official)} AS deduction, {contract/within_caps(sum_after)} AS final_deduction,
           {contract/within_caps(sum_after + min(sum_held, sum_uncapped_held - overlap))} - {contract/within_caps(sum_after)}
               + coalesce(fee - sure_fee, 0) AS held
    FROM (SELECT fees.*, currency, sum_official, sum_after, sum_with_bonus, sum_least, sum_most, sum_held, sum_uncapped_held,
                 coalesce(exception_ids || ',' || of_lines, exception_ids, of_lines) AS all_exception_ids,
                 coalesce(cap_minor, (fee * cap_ppm + 500000) / 1000000, 1 << 62) AS cap,
                 coalesce(bonus_cap_minor, (sure_fee * bonus_cap_ppm + 500000) / 1000000, 1 << 62) AS bonus_cap,
                 '%.' || decimals || 'f' AS format, substr('1000', 1, decimals + 1) * 1.0 AS unit
          FROM fees CROSS JOIN contracts USING (contract_no) LEFT JOIN added USING (party, period_no))
),
-- What the ledger says of each statement, in minor units.
booked AS MATERIALIZED (
    {if ledger: SELECT party, period_no, sum(minor) FILTER (WHERE kind = 'paid') AS paid,
           sum(minor * (kind = 'fine')) AS fines, sum(minor * (kind = 'credit')) AS credits
    FROM (SELECT *, thousandths / substr('1000', 1, 4 - (SELECT decimals FROM contracts)) AS minor FROM ledger)
    JOIN days ON service_date = date
    GROUP BY party, period_no}
    {unless ledger: SELECT NULL AS party, NULL AS period_no, NULL AS paid, NULL AS fines, NULL AS credits}
),
-- Only a period that has a payment is brought forward: one that has none is still to be paid on its own statement.
balanced AS (
    SELECT *, sum(payable - paid) OVER (PARTITION BY party ORDER BY period_no ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS earlier
    FROM (SELECT *, fee - final_deduction - held - coalesce(fines - credits, 0) AS payable
          FROM capped LEFT JOIN booked USING (party, period_no))
),
{unless waivers: waived (party, period_no, waiver_ids) AS (VALUES (NULL, NULL, NULL)),}
statements AS MATERIALIZED (
    SELECT party, period_no, period, currency, format, unit,
           -- :lines_of lists the parties and periods of a page. Unset, it stands for all.
           :lines_of IS NULL OR (party, period_no) IN (SELECT value ->> 0, value ->> 1 FROM json_each(:lines_of)) AS has_lines,
           {contract/money(payable)} AS payable, {contract/money(deduction)} AS deduction,
           {contract/money(iif(all_exception_ids IS NULL, NULL, final_deduction))} AS deduction_after_exceptions,
           {contract/money(held)} AS held, final_deduction + held AS kept_back_minor,
           {contract/money(coalesce(fines, 0))} AS fines, {contract/money(coalesce(credits, 0))} AS credits,
           {contract/money(coalesce(paid, 0))} AS paid, {contract/money(payable - coalesce(paid, 0))} AS balance,
           {contract/money(coalesce(earlier, 0))} AS brought_forward,
           {contract/money(payable - coalesce(paid, 0) + coalesce(earlier, 0))} AS due,
           {contract/money(final_deduction - {contract/within_caps(sum_with_bonus)})} AS bonus_withheld,
           deduction <> coalesce(sum_official, 0) AS capped, {contract/money(coalesce(sum_official, 0))} AS deduction_before_cap,
           {contract/money({contract/within_caps(sum_least)})} AS deduction_at_least,
           {contract/money({contract/within_caps(sum_most)})} AS deduction_at_most,
           {contract/money(fee)} AS fee, {contract/money(fee - deduction)} AS fee_after_deduction,
           trip_count, flagged_count, contested_count, absent_count, witnessed_count, no_party_trip_count,
           days_with_trips, incomplete, is_cut, missing_days,
           (SELECT json_group_array(DISTINCT value) FROM json_each('[' || coalesce(all_exception_ids || ',' || waiver_ids, all_exception_ids, waiver_ids) || ']')) AS exception_ids,
           {contract/money(iif(all_exception_ids IS NULL, NULL, nullif(sum_after, final_deduction)))} AS deduction_after_exceptions_before_cap,
           {contract/money(party_deduction)} AS party_deduction, {contract/money(party_final_deduction)} AS party_final_deduction,
           {contract/money(party_held)} AS party_held, {contract/money(party_payable)} AS party_payable,
           {contract/money(party_due)} AS party_due,
           {contract/money(total_deduction)} AS total_deduction, {contract/money(total_held)} AS total_held,
           {contract/money(total_payable)} AS total_payable
    FROM (SELECT *, sum(deduction) OVER () AS total_deduction, sum(held) OVER () AS total_held,
                 sum(payable) OVER () AS total_payable, sum(deduction) OVER own AS party_deduction,
                 sum(final_deduction) OVER own AS party_final_deduction, sum(held) OVER own AS party_held, sum(payable) OVER own AS party_payable,
                 sum(payable - coalesce(paid, 0)) OVER own + coalesce(first_value(earlier) OVER own, 0) AS party_due
          FROM balanced WHERE period_no >= :first_period_no
          WINDOW own AS (PARTITION BY party ORDER BY period_no ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING))
    LEFT JOIN waived USING (party, period_no)
    ORDER BY party, period_no
)
SELECT :part AS part, own.party, period, currency, payable, deduction, deduction_after_exceptions, own.held, bonus_withheld, capped,
       clause, coalesce({if rates: run_count,} against_count, 0) AS count,
       printf(format, coalesce({if rates: earned,} amount, 0) / unit) AS amount,
       iif(deduction_after_exceptions IS NULL, NULL,
           printf(format, coalesce({if rates: earned,} after_exceptions, 0) / unit)) AS amount_after_exceptions,
       {contract/money(nullif(uncapped, firm))} AS amount_before_cap,
       printf(format, coalesce({if rates: earned - sure_earned,} line.held, 0) / unit) AS amount_held,
       coalesce(amount <> firm, false) AS is_bonus_cut, coalesce(steps, 0) AS steps,
       -- The trips judged once the share has fallen to where one more step is lost, less those judged now.
       max(min_trips, CASE WHEN subject IN ('km_operated', 'excess_wait') OR steps > 0 AND firm <> uncapped THEN NULL
                           WHEN steps < 0 AND coalesce(bonus_minor, bonus_ppm) NOT NULL
                               THEN 1000000 * met_count / (bonus_from_ppm - steps * step_ppm) + 1
                           WHEN coalesce(penalty_minor, penalty_ppm) IS NULL THEN NULL
                           WHEN part_steps THEN 1000000 * met_count / max(0, target_ppm - max(0, steps) * step_ppm) + 1
                           ELSE (1000000 * met_count - 1) / max(0, target_ppm - (max(0, steps) + 1) * step_ppm) + 1
                      END) - met_count - against_count AS trips_to_next_step,
       coalesce(met_count, 0) AS met_count, coalesce(met_count + against_count, 0) AS judged_count,
       met AS met_units, judged AS judged_units,
       (20000 * met + judged) / (2 * judged) / 100.0 AS met_pct, excess_tenths / 10.0 AS excess_wait_s,
       {if rates: units, assured, earnings.rate_minor,}
       coalesce(unmeasured_count, 0) AS unmeasured_count, bands,
       after ->> 'steps' AS steps_after, after ->> 'met_count' AS met_count_after, after ->> 'bands' AS bands_after,
       (after ->> 'met_count') + (after ->> 'against_count') AS judged_count_after,
       after ->> 'met' AS met_units_after, after ->> 'judged' AS judged_units_after,
       (20000 * (after ->> 'met') + (after ->> 'judged')) / (2 * (after ->> 'judged')) / 100.0 AS met_pct_after,
       (after ->> 'excess_tenths') / 10.0 AS excess_wait_s_after, after_exceptions <> firm_after AS is_bonus_cut_after,
       {contract/money(nullif(after ->> 'uncapped', firm_after))} AS amount_before_cap_after,
       deduction_after_exceptions_before_cap, party_deduction, party_final_deduction, party_held, party_payable, party_due,
       deduction_before_cap, deduction_at_least, deduction_at_most, fee, fee_after_deduction,
       trip_count, flagged_count, contested_count, absent_count, witnessed_count, no_party_trip_count,
       days_with_trips, own.incomplete, is_cut, missing_days, own.exception_ids, own.period_no, terms.clause_no,
       fines, credits, paid, balance, brought_forward, due, kept_back_minor, total_deduction, total_held, total_payable
FROM statements AS own
LEFT JOIN contract_clauses AS terms
       ON has_lines AND own.period_no * 1000000 + terms.clause_no IN (SELECT period_no * 1000000 + clause_no FROM in_force WHERE day NOT LIKE 'period%')
          AND {contract/is_due(own.party)}
LEFT JOIN lines AS line ON line.party = own.party AND line.period_no = own.period_no AND line.clause_no = terms.clause_no
{if rates: LEFT JOIN earnings ON earnings.party = own.party AND earnings.period_no = own.period_no AND earnings.clause_no = terms.clause_no}
ORDER BY own.party, own.period_no, terms.clause_no;
