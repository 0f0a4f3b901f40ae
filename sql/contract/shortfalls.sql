-- Buses short on each day on which the file has a trip: for certain and at worst, before and after exceptions.
CREATE TEMP TABLE shortfalls AS
WITH
-- A charge binds the parties that it names, or else those that have a trip under it in the period.
fleets AS MATERIALIZED (
    SELECT party, period_no, clause_no, bus_count
    FROM contract_buses JOIN in_force USING (clause_no)
    WHERE party = coalesce(:party, party)
    UNION
    SELECT party, period_no, clause_no, bus_count
    FROM bus_days JOIN contract_clauses USING (clause_no)
    WHERE kind = 'bus_day_charge' AND earning_count + listed_count > 0 AND clause_no NOT IN (SELECT clause_no FROM contract_buses)
)
SELECT *, iif(excuse IS NULL, max(0, short_count - excused_count), 0) AS unexcused_count,
       iif(excuse IS NULL, max(0, worst_count - unsure_excused_count), 0) AS unexcused_worst_count
FROM (SELECT party, period_no, clause_no, day, idle_plates,
             coalesce(excused_count, 0) AS excused_count, coalesce(unsure_excused_count, 0) AS unsure_excused_count,
             max(0, coalesce(bus_count, listed_count) - coalesce(ran_count, 0)) AS short_count,
             coalesce(bus_count - coalesce(sure_count, 0), most_idle_count) AS worst_count,
             coalesce((SELECT min(exception_id) FROM wide_exceptions WHERE service_date = day AND coalesce(vehicle_plate, route_id) IS NULL),
                      {if waivers: (SELECT {contract/granted()} FROM {contract/waivers_of(day, NULL, NULL, NULL, NULL)}
                                    AND coalesce(of_party = fleets.party, true) AND coalesce(of_clause = clause, true)),} NULL) AS excuse
      FROM fleets JOIN in_force USING (clause_no, period_no)
      LEFT JOIN bus_days USING (party, period_no, clause_no, day)
      WHERE day IN trip_days
      LIMIT -1 OFFSET 0)
WHERE worst_count > 0;
