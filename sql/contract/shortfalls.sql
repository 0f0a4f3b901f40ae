-- Bus-days not run. A bus ran if it has a trip that was not cancelled, and a trip that names no bus is taken for one more.
bus_days AS MATERIALIZED (
    SELECT party, period_no, clause_no, service_date, count(vehicle_plate) AS listed_count, sum(ran) AS ran_count,
           count(vehicle_plate) FILTER (WHERE NOT ran AND is_excused) AS excused_count,
           group_concat(vehicle_plate, ', ') FILTER (WHERE NOT ran) AS idle_plates
    FROM (SELECT party, period_no, clause_no, service_date, vehicle_plate, min(excuse NOT NULL) AS is_excused,
                 iif(vehicle_plate IS NULL, sum(status <> 'cancelled'), max(status <> 'cancelled')) AS ran
          FROM (SELECT 1 FROM contract_clauses WHERE kind = 'bus_day_charge' AND :cached IS NULL LIMIT 1)
          CROSS JOIN covered_trips
          WHERE kind = 'bus_day_charge'
          GROUP BY party, period_no, clause_no, service_date, vehicle_plate)
    GROUP BY party, period_no, clause_no, service_date
    UNION ALL
    SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6, NULL
    FROM json_each(:cached, '$.bus_days')
),
-- A clause binds the parties that it names, or else those that have a trip under it in the period.
fleets AS MATERIALIZED (
    SELECT party, period_no, clause_no, bus_count
    FROM contract_buses JOIN in_force USING (clause_no)
    WHERE party = coalesce(:party, party)
    UNION
    SELECT party, period_no, clause_no, bus_count
    FROM bus_days JOIN contract_clauses USING (clause_no)
    WHERE clause_no NOT IN (SELECT clause_no FROM contract_buses)
),
shortfalls AS MATERIALIZED (
    SELECT *, iif(excuse IS NULL, max(0, short_count - excused_count), 0) AS unexcused_count
    FROM (SELECT party, period_no, clause_no, service_date, idle_plates, coalesce(excused_count, 0) AS excused_count,
                 coalesce(bus_count, listed_count) - coalesce(ran_count, 0) AS short_count,
                 (SELECT min(exception_id) FROM exceptions
                  WHERE coalesce(trip_ids, vehicle_plate, route_id) IS NULL
                    AND service_date BETWEEN coalesce(first_date, service_date) AND coalesce(last_date, service_date)) AS excuse
          FROM fleets JOIN in_force USING (clause_no, period_no) JOIN held USING (service_date)
          LEFT JOIN bus_days USING (party, period_no, clause_no, service_date))
    WHERE short_count > 0
)
