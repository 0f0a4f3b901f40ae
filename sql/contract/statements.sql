-- Each party's statement for each period: a row for each of its lines, with the statement's own figures beside it.
-- Money is whole minor units throughout. A share of a fee is rounded once, half up; nothing else is rounded.
-- Each step reads the one before it once: SQLite copies a step for each use, and limits the copies.
WITH {contract/events},
tallied AS MATERIALIZED (
    SELECT party, period_no, clause_no, state, band_no,
           count(*) - count(rivalry) + count(DISTINCT rivalry) AS trip_count,
           count(*) FILTER (WHERE excuse IS NULL AND rivalry IS NULL)
               + count(DISTINCT rivalry) FILTER (WHERE excuse IS NULL) AS unexcused_count,
           json_group_array(DISTINCT excuse) FILTER (WHERE excuse NOT NULL) AS excuses
    FROM (SELECT party, period_no, clause_no, state, band_no, rivalry, excuse
          FROM covered_trips WHERE kind <> 'bus_day_charge' AND :cached IS NULL
          UNION ALL
          SELECT party, period_no, clause_no, state, band_no, rivalry, excuse
          FROM covered_absences WHERE kind <> 'bus_day_charge'
          UNION ALL
          SELECT party, period_no, clause_no, state, band_no, rivalry, excuse FROM covered_visits)
    GROUP BY period_no, clause_no, party, state, band_no
    UNION ALL
    SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6, value ->> 7
    FROM json_each(:cached, '$.tallied')
    UNION ALL
    SELECT party, period_no, clause_no, 'bus_day', 1, sum(short_count), sum(unexcused_count),
           json_group_array(DISTINCT excuse) FILTER (WHERE excuse NOT NULL)
    FROM shortfalls
    GROUP BY party, period_no, clause_no
    UNION ALL
    -- A party that the contract names has a statement even if it has no trip.
    SELECT party, period_no, 0, 'measured', NULL, 0, 0, NULL
    FROM contract_parties JOIN (SELECT DISTINCT contract_no, period_no FROM days) USING (contract_no)
    WHERE party = coalesce(:party, party)
),
-- A period is incomplete where it reaches outside the file's dates, or has seven days running with no row.
periods AS MATERIALIZED (
    SELECT period_no, count(held.service_date) AS days_with_trips,
           max(days.service_date NOT BETWEEN (SELECT value FROM meta WHERE key = 'first_service_date')
                                         AND (SELECT value FROM meta WHERE key = 'last_service_date')
               OR held.service_date IS NULL AND date(days.service_date, '+6 days') <= until
                  AND NOT EXISTS (SELECT 1 FROM held AS near
                                  WHERE near.service_date BETWEEN days.service_date AND date(days.service_date, '+6 days'))
           ) AS incomplete
    FROM days LEFT JOIN held USING (service_date)
    GROUP BY period_no
    HAVING days_with_trips > 0
),
-- A clause has a line though it covers no trip, so the rows of clause 0 add an empty one to every other.
rated AS (
    SELECT party, period_no, due.clause_no, state, band_no,
           trip_count * (due.clause_no = tallied.clause_no) AS trips,
           unexcused_count * (due.clause_no = tallied.clause_no) AS unexcused,
           -- NULL where they do not count against the party.
           (SELECT amount_minor FROM contract_bands WHERE clause_no = tallied.clause_no AND band_no = tallied.band_no) AS rate,
           -- A trip that could not be measured did run.
           band_no IS NULL AND (state = 'measured' OR state = 'unmeasured' AND subject IS 'operated') AS is_good,
           -- A trip's excuse is a set of exceptions. That of an absent run or a bus-day is one exception.
           CASE WHEN due.clause_no = 0 OR state = 'bus_day' THEN (
               SELECT group_concat(coalesce(exception_id, value)) FROM json_each(excuses)
               LEFT JOIN exception_sets ON exception_set = value AND state NOT IN ('absent', 'bus_day')) END AS exception_ids
    FROM tallied
    CROSS JOIN (SELECT DISTINCT period_no, clause_no, subject FROM in_force) AS due USING (period_no)
    WHERE tallied.clause_no IN (0, due.clause_no) AND (party NOT NULL OR due.clause_no = 0)
),
summed AS MATERIALIZED (
    SELECT party, period_no, clause_no, sum(trips) AS trips, sum(trips * (state = 'absent')) AS absent,
           sum(trips * (state = 'unmeasured')) AS unmeasured,
           sum(trips * (rate NOT NULL)) AS against, sum(trips * is_good) AS good, sum(trips * rate) AS charged,
           sum(unexcused * (rate NOT NULL)) AS unexcused_against, sum(unexcused * is_good) AS unexcused_good,
           sum(unexcused * rate) AS unexcused_charged,
           sum(trips * (rate NOT NULL AND state <> 'unmeasured')) AS firm_against,
           sum(trips * (is_good AND state <> 'unmeasured')) AS firm_good,
           sum(trips * rate * (state <> 'unmeasured')) AS firm_charged,
           (SELECT max(amount_minor) FROM contract_bands
            WHERE clause_no = rated.clause_no AND outcome IN ('late', 'early', 'unmeasured')) AS worst_rate,
           json_group_array(json_array(band_no, trips)) FILTER (WHERE band_no NOT NULL) AS bands,
           group_concat(exception_ids) AS exception_ids
    FROM rated
    GROUP BY party, period_no, clause_no
),
-- A clause that is for other parties is no part of this one's statement.
owed AS MATERIALIZED (
    SELECT summed.*, contract_no,
           (2 * coalesce(named.fee_minor, contracts.fee_minor) * day_count + full_day_count) / (2 * full_day_count) AS fee
    FROM summed CROSS JOIN contract_periods USING (period_no) CROSS JOIN contracts USING (contract_no)
    LEFT JOIN (SELECT contract_no AS of_contract, party AS of_party, fee_minor FROM contract_parties) AS named
           ON of_contract = contract_no AND of_party = summed.party
    WHERE (SELECT coalesce(max(value = summed.party) FILTER (WHERE NOT is_without), true)
                  AND NOT total(is_without AND value = summed.party)
           FROM contract_conditions WHERE clause_no = summed.clause_no AND name = contracts.party)
      AND (SELECT coalesce(max(party = summed.party), true) FROM contract_buses WHERE clause_no = summed.clause_no)
),
-- Each line is worked out four times. 'least' takes every unmeasured trip as on time, and 'most' at the clause's worst.
views (view) AS (VALUES ('official'), ('after_exceptions'), ('least'), ('most')),
{contract/excess_wait},
viewed AS (
    SELECT owed.*, view, excess_tenths,
           CASE view WHEN 'official' THEN good WHEN 'after_exceptions' THEN unexcused_good
                ELSE firm_good + unmeasured * (view = 'least' OR worst_rate IS NULL) END AS met,
           CASE view WHEN 'official' THEN good + against WHEN 'after_exceptions' THEN unexcused_good + unexcused_against
                ELSE firm_good + firm_against + unmeasured END AS judged,
           coalesce(CASE view WHEN 'official' THEN charged WHEN 'after_exceptions' THEN unexcused_charged
                         ELSE firm_charged END, 0)
               + unmeasured * (view = 'most') * coalesce(worst_rate, 0) AS charges
    FROM owed CROSS JOIN views LEFT JOIN excess_waits USING (party, period_no, clause_no, view)
),
-- Steps short of a target are positive, and steps over it negative.
stepped AS MATERIALIZED (
    SELECT viewed.*, penalty_minor, penalty_ppm, bonus_minor, bonus_ppm,
           coalesce(cap_minor, (fee * cap_ppm + 500000) / 1000000, 1 << 62) AS cap,
           coalesce(bonus_cap_minor, (fee * bonus_cap_ppm + 500000) / 1000000, 1 << 62) AS bonus_cap,
           CASE WHEN kind IS NOT 'target' OR judged < min_trips THEN 0
                WHEN excess_tenths > 10 * target_s
                    THEN (excess_tenths - 10 * target_s + part_steps * (10 * step_s - 1)) / (10 * step_s)
                WHEN subject = 'excess_wait' THEN coalesce(-max(0, (10 * bonus_below_s - excess_tenths) / (10 * step_s)), 0)
                WHEN 1000000 * met < target_ppm * judged
                    THEN (target_ppm * judged - 1000000 * met + part_steps * (step_ppm * judged - 1)) / (step_ppm * judged)
                ELSE -max(0, (1000000 * met - bonus_from_ppm * judged) / (step_ppm * judged)) END AS steps
    FROM viewed LEFT JOIN contract_clauses USING (clause_no)
),
priced AS (
    SELECT *, min(cap, max(-bonus_cap, uncapped)) AS amount
    -- The fee is split at a million so that no product can overflow.
    FROM (SELECT *, charges + sign(steps) * coalesce(
                        fixed, fee / 1000000 * ppm + (fee % 1000000 * ppm + 500000) / 1000000, 0) AS uncapped
          FROM (SELECT *, abs(steps) * iif(steps > 0, penalty_minor, bonus_minor) AS fixed,
                          abs(steps) * iif(steps > 0, penalty_ppm, bonus_ppm) AS ppm
                FROM stepped))
),
lines AS (
    SELECT party, period_no, clause_no, contract_no, fee, trips, absent, unmeasured, against, good, bands, exception_ids,
           max(amount) FILTER (WHERE view = 'official') AS amount,
           max(amount) FILTER (WHERE view = 'after_exceptions') AS after_exceptions,
           min(amount) FILTER (WHERE view IN ('official', 'least')) AS least,
           max(amount) FILTER (WHERE view IN ('official', 'most')) AS most,
           max(uncapped) FILTER (WHERE view = 'official') AS uncapped,
           max(steps) FILTER (WHERE view = 'official') AS steps,
           max(excess_tenths) FILTER (WHERE view = 'official') AS excess_tenths
    FROM priced
    GROUP BY party, period_no, clause_no
),
added AS MATERIALIZED (
    SELECT *, sum(amount) OVER own AS sum_official, sum(after_exceptions) OVER own AS sum_after_exceptions,
           sum(least) OVER own AS sum_least, sum(most) OVER own AS sum_most, max(clause_no) OVER own AS last_clause_no,
           sum((trips - absent) * (clause_no = 0)) OVER own AS trip_count,
           sum(unmeasured * (clause_no = 0)) OVER own AS flagged_count,
           group_concat(exception_ids) OVER own AS all_exception_ids,
           sum(trips * (party IS NULL)) OVER (PARTITION BY period_no) AS no_party_trip_count
    FROM lines
    WINDOW own AS (PARTITION BY party, period_no)
),
capped AS (
    SELECT *, min(cap, max(-bonus_cap, sum_official)) AS deduction
    FROM (SELECT added.*, period, currency, days_with_trips, incomplete,
                 coalesce(cap_minor, (fee * cap_ppm + 500000) / 1000000, 1 << 62) AS cap,
                 coalesce(bonus_cap_minor, (fee * bonus_cap_ppm + 500000) / 1000000, 1 << 62) AS bonus_cap,
                 -- Only to write the point into a whole number of minor units.
                 '%.' || decimals || 'f' AS format, substr('1000', 1, decimals + 1) * 1.0 AS unit
          FROM added CROSS JOIN contracts USING (contract_no) CROSS JOIN periods USING (period_no)
          CROSS JOIN contract_periods USING (period_no)
          WHERE added.party NOT NULL AND (clause_no > 0 OR last_clause_no = 0))
)
SELECT :part AS part, party, period, currency,
       printf(format, deduction / unit) AS deduction,
       iif(all_exception_ids IS NULL, NULL,
           printf(format, min(cap, max(-bonus_cap, sum_after_exceptions)) / unit)) AS deduction_after_exceptions,
       deduction <> sum_official AS capped,
       (SELECT clause FROM contract_clauses WHERE clause_no = capped.clause_no) AS clause,
       against AS count, printf(format, amount / unit) AS amount,
       iif(all_exception_ids IS NULL, NULL, printf(format, after_exceptions / unit)) AS amount_after_exceptions,
       iif(amount = uncapped, NULL, printf(format, uncapped / unit)) AS amount_before_cap,
       steps, good AS met_count, good + against AS judged_count,
       (20000 * good + good + against) / (2 * (good + against)) / 100.0 AS met_pct, excess_tenths / 10.0 AS excess_wait_s,
       unmeasured AS unmeasured_count, bands,
       printf(format, sum_official / unit) AS deduction_before_cap,
       printf(format, min(cap, max(-bonus_cap, sum_least)) / unit) AS deduction_at_least,
       printf(format, min(cap, max(-bonus_cap, sum_most)) / unit) AS deduction_at_most,
       iif(fee IS NULL, NULL, printf(format, fee / unit)) AS fee,
       iif(fee IS NULL, NULL, printf(format, (fee - deduction) / unit)) AS fee_after_deduction,
       trip_count, flagged_count, no_party_trip_count, days_with_trips, incomplete,
       (SELECT json_group_array(DISTINCT value) FROM json_each('[' || all_exception_ids || ']')) AS exception_ids,
       period_no, nullif(clause_no, 0) AS clause_no,
       printf(format, sum(deduction * (clause_no = last_clause_no)) OVER () / unit) AS total_deduction
FROM capped
ORDER BY party, period_no, capped.clause_no;
