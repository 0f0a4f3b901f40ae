-- A row for each statement, with its party's trips and whether the file holds them all.
-- :doubted lists each party and period whose rows are in doubt for another reason, which the answer gives.
CREATE TEMP TABLE accounts AS
WITH trip_counts AS MATERIALIZED (
    SELECT CAST(party AS TEXT) AS party, CAST(period_no AS INTEGER) AS period_no, sum(trip_count * (is_own AND status <> 'absent')) AS trip_count,
           sum(trip_count * (is_own AND status = 'flagged')) AS flagged_count,
           sum(trip_count * (NOT is_sure AND status <> 'absent')) AS contested_count,
           sum(trip_count * (status = 'absent')) AS absent_count, sum(trip_count * is_witnessed) AS witnessed_count,
           coalesce(sum(trip_count * overlap), 0) AS overlap,
           -- A trip's excuse is a set of exceptions. That of an absent run is one exception.
           group_concat(DISTINCT iif(status = 'absent' OR excuse < 0, abs(excuse), (
               SELECT group_concat(exception_id) FROM exception_sets WHERE exception_set = excuse))) AS exception_ids
    FROM (SELECT party, period_no, trip_count, is_own, is_sure, status, is_witnessed, excuse, overlap FROM tallied WHERE clause_no = 0
          UNION ALL
          -- A party that the contract names has a statement even if it has no trip.
          SELECT party, period_no, 0, true, true, 'clean', false, NULL, NULL
          FROM contract_parties JOIN (SELECT DISTINCT contract_no, period_no FROM days) USING (contract_no)
          WHERE party = coalesce(:party, party)
          {if ledger: UNION ALL
          SELECT party, period_no, 0, true, true, 'clean', false, NULL, NULL
          FROM ledger JOIN days ON service_date = date WHERE party = coalesce(:party, party)})
    GROUP BY party, period_no
),
-- A period is cut where it reaches outside the file's dates, or has seven days running with no row and no exception.
periods AS MATERIALIZED (
    SELECT contract_periods.*, sum(service_date IN trip_days) AS days_with_trips,
           first_date < (SELECT value FROM meta WHERE key = 'first_service_date')
               OR last_date > (SELECT value FROM meta WHERE key = 'last_service_date') OR max(known_count = 0 AND date(service_date, '+6 days') <= until) AS is_cut
    FROM (SELECT *, sum(service_date IN (SELECT service_date FROM trip_days UNION SELECT service_date FROM wide_exceptions
                                         WHERE coalesce(vehicle_plate, route_id) IS NULL))
                        OVER (ORDER BY service_date ROWS BETWEEN CURRENT ROW AND 6 FOLLOWING) AS known_count
          FROM days)
    JOIN contract_periods USING (period_no)
    GROUP BY period_no
    HAVING days_with_trips > 0
),
idle_days AS MATERIALIZED (
    SELECT party, period_no, service_date, (strftime('%w', service_date) + 6) % 7 AS weekday
    FROM days CROSS JOIN trip_counts USING (period_no)
    WHERE service_date BETWEEN (SELECT value FROM meta WHERE key = 'first_service_date')
                           AND (SELECT value FROM meta WHERE key = 'last_service_date')
      AND NOT EXISTS (SELECT 1 FROM party_days AS ran WHERE ran.party = trip_counts.party AND ran.service_date = days.service_date)
),
-- Over the period and the four weeks before it: in how many weeks a party ran, and how often on each day of the week.
habits AS MATERIALIZED (
    SELECT party, period_no, count(DISTINCT day_no / 7) AS week_count, max(day_no % 7 < 5) AS runs_on_weekdays,
           json_array(sum(day_no % 7 = 0), sum(day_no % 7 = 1), sum(day_no % 7 = 2), sum(day_no % 7 = 3),
                      sum(day_no % 7 = 4), sum(day_no % 7 = 5), sum(day_no % 7 = 6)) AS by_weekday
    FROM (SELECT idle.*, unixepoch(service_date) / 86400 + 3 AS day_no
          FROM (SELECT DISTINCT party, period_no FROM idle_days) AS idle CROSS JOIN periods USING (period_no)
          CROSS JOIN party_days AS ran ON ran.party = idle.party AND service_date BETWEEN date(first_date, '-{history_days} days') AND last_date
          LIMIT -1 OFFSET 0)
    GROUP BY party, period_no
),
-- A party usually runs on a day of the week that it ran on in half of its weeks. With one week to go by, Monday to Friday
-- go together. An exception for the day, or a timetable with no service on its routes, settles a holiday.
lacking AS MATERIALIZED (
    SELECT party, period_no, json_group_array(service_date) AS missing_days
    FROM idle_days AS day JOIN habits USING (party, period_no)
    WHERE (2 * (by_weekday ->> weekday) >= week_count OR week_count = 1 AND weekday < 5 AND runs_on_weekdays)
      AND NOT EXISTS (SELECT 1 FROM wide_exceptions AS e
                      WHERE e.service_date = day.service_date AND coalesce(coalesce(vehicle_plate, route_id) = lower(habits.party), true))
      {if waivers: AND NOT EXISTS (SELECT 1 FROM {contract/waivers_of(day.service_date, NULL, NULL, NULL, NULL)}
                                   AND decision = 'approved' AND of_party = habits.party AND of_clause IS NULL)}
      {if timetable: AND NOT coalesce(service_date BETWEEN (SELECT value FROM meta WHERE key = 'feed_first_compared_date')
                                        AND (SELECT value FROM meta WHERE key = 'feed_last_compared_date')
                       AND (SELECT total(timetabled) = 0 AND count(*) > 0 FROM route_runners AS own
                            LEFT JOIN gtfs_delivery ON route_date_no = own.route_no * 100000000 + replace(service_date, '-', '')
                            WHERE own.party = habits.party AND own.period_no = habits.period_no), false)}
    GROUP BY party, period_no
)
SELECT own.*, contract_no, period, day_count, full_day_count, days_with_trips, is_cut, missing_days,
       is_cut OR missing_days NOT NULL OR trip_count = 0
           OR NOT EXISTS (SELECT 1 FROM party_days AS ran
                          WHERE ran.party = own.party AND service_date BETWEEN date(first_date, '-{history_days} days') AND last_date)
           OR period_no || ' ' || party IN (SELECT (value ->> 1) || ' ' || (value ->> 0) FROM json_each(:doubted)) AS incomplete,
       (2 * coalesce((SELECT fee_minor FROM contract_parties WHERE contract_no = periods.contract_no AND party = own.party),
                     (SELECT fee_minor FROM contracts WHERE contract_no = periods.contract_no)) * day_count
        + full_day_count) / (2 * full_day_count) AS fixed_fee
FROM (SELECT *, sum(iif(party IS NULL, contested_count, 0)) OVER (PARTITION BY period_no) AS no_party_trip_count FROM trip_counts) AS own
JOIN periods USING (period_no) LEFT JOIN lacking USING (party, period_no)
WHERE party NOT NULL;
