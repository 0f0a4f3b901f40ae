-- The clauses that hold on each day. A row with no date is put on a day of its own in each period, when every clause holds.
-- Here and in later steps, a column is CAST because SQLite indexes a step only by columns whose type it knows.
CREATE TEMP TABLE in_force AS
WITH clauses AS MATERIALIZED (
    SELECT contract_no, clause_no, lower(clause) AS clause, kind, subject, reads, grace_ppm, first_date, last_date, weekdays, from_minute, minutes,
           where_count, without_count, timepoints_only, unmeasured, holds_absent,
           CASE WHEN subject IN ('stops', 'excess_wait') THEN 'visits' WHEN subject = 'bus_day' THEN 'buses' ELSE 'trips' END AS counts,
           (SELECT band_no FROM contract_bands WHERE clause_no = own.clause_no AND outcome = 'cancelled') AS cancelled_band,
           (SELECT band_no FROM contract_bands WHERE clause_no = own.clause_no AND outcome = 'unmeasured') AS unmeasured_band,
           (SELECT band_no FROM contract_bands WHERE clause_no = own.clause_no AND outcome = 'absent') AS absent_band
    FROM contract_clauses AS own
    UNION ALL
    -- Clause 0 stands for every trip.
    SELECT contract_no, 0, NULL, 'all', NULL, NULL, NULL, NULL, NULL, 127, NULL, NULL, 0, 0, false, 'held', true, 'trips', NULL, NULL, NULL
    FROM contracts
)
SELECT CAST(iif(is_dated, service_date, 'period ' || period_no) AS TEXT) AS day, period_no, clauses.*
FROM days CROSS JOIN (SELECT true AS is_dated UNION ALL SELECT false) JOIN clauses USING (contract_no)
WHERE iif(is_dated, service_date BETWEEN coalesce(first_date, service_date) AND coalesce(last_date, service_date)
                    AND weekdays >> (strftime('%w', service_date) + 6) % 7 & 1
                    AND (SELECT coalesce(max(value = service_date) FILTER (WHERE NOT is_without), true)
                                AND NOT total(is_without AND value = service_date)
                         FROM contract_conditions WHERE clause_no = clauses.clause_no AND name = 'date'),
          service_date = until)
  AND (:clauses IS NULL OR clause_no IN (SELECT value FROM json_each(:clauses)));
