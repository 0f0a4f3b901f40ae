-- Each day of the periods asked for, and the clauses that hold on it. Clause 0 stands for every trip.
-- Where :cached is set, it holds what would be counted from the rows. A script never sets it.
days AS MATERIALIZED (
    SELECT period_no, contract_no, first_date AS service_date, last_date AS until
    FROM contract_periods
    WHERE first_date >= :first_date AND last_date <= :last_date
    UNION ALL
    SELECT period_no, contract_no, date(service_date, '+1 day'), until FROM days WHERE service_date < until
),
in_force AS MATERIALIZED (
    SELECT service_date, period_no, clause_no, kind, subject, reads, grace_ppm, from_minute, minutes,
           where_count, without_count, subject IN ('stops', 'excess_wait') AS of_visits, timepoints_only
    FROM days JOIN contract_clauses USING (contract_no)
    WHERE service_date BETWEEN coalesce(first_date, service_date) AND coalesce(last_date, service_date)
      AND weekdays >> (strftime('%w', service_date) + 6) % 7 & 1
    UNION ALL
    SELECT service_date, period_no, 0, 'all', NULL, NULL, NULL, NULL, NULL, 0, 0, false, false FROM days
),
-- The dates on which the file has a row. No other day was measured.
held AS MATERIALIZED (
    SELECT DISTINCT service_date FROM scoped WHERE :cached IS NULL
    UNION ALL
    SELECT value FROM json_each(:cached, '$.held')
),
listed_trips AS NOT MATERIALIZED (
    SELECT row_id, trip_id, service_date, route_id, vehicle_plate, device_id, key AS party, status, local_minute,
           arrival_delay_s, departure_delay_s, scheduled_run_s, exception_set AS excuse,
           -- Rows that contest one id are one trip where they agree on its scheduled times.
           conflict_group || ' ' || quote(local_minute) || ' ' || quote(scheduled_run_s) AS rivalry
    FROM scoped
    WHERE status IN ('clean', 'flagged', 'cancelled')
)
