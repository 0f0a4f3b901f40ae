-- A row for each trip and each clause that may cover it. `is_covered` is NULL where the row lacks what would tell.
CREATE TEMP TABLE covered AS
WITH {if visits: {contract/wanted(true)},} {unless visits: {scoped},}
{if witness: {contract/witnessed},}
{unless witness: witnessed (sighting_no, trip_no, date, start_s, departure_unix, departure_uncertainty_s, arrival_unix,
                            arrival_uncertainty_s, due_out_unix, due_in_unix) AS (VALUES (0, 0, 0, 0, 0, 0, 0, 0, 0, 0)),}
{if timetable: {contract/absent},}
{contract/claims}
SELECT * FROM (
    SELECT trip.*, period_no, clause_no, kind, subject, reads, grace_ppm, timepoints_only, unmeasured,
           cancelled_band, unmeasured_band, absent_band,
           {unless waivers: exception AS excuse,}
           {if waivers: -- A waiver's id is made negative, to tell it from a set of exceptions.
           coalesce(exception, (SELECT -{contract/granted()} FROM {contract/waivers_of(trip.day, trip.trip_id, trip.vehicle_plate, trip.route_id, trip.local_minute)}
                                AND coalesce(of_party = trip.party, true) AND coalesce(of_clause = clause, true))) AS excuse,
           (SELECT group_concat(exception_id) FROM {contract/waivers_of(trip.day, trip.trip_id, trip.vehicle_plate, trip.route_id, trip.local_minute)}
            AND clause_no = 0 AND coalesce(of_party = trip.party, true)) AS waiver_ids,}
           (minutes IS NULL OR (local_minute - from_minute + 1440) % 1440 < minutes)
           AND (where_count + without_count = 0 OR (
               SELECT CASE WHEN total(is_without AND is_it) > 0 THEN false
                           WHEN total(NOT is_without AND is_it) = where_count THEN true
                           WHEN count(DISTINCT name) FILTER (WHERE NOT is_without AND is_it IS NOT false) < where_count THEN false END
               FROM (SELECT is_without, name, value = CASE name
                                WHEN (SELECT party FROM contracts) THEN trip.party
                                WHEN 'route' THEN trip.route_id
                                WHEN 'vehicle' THEN trip.vehicle_plate
                                WHEN 'device' THEN trip.device_id
                                WHEN 'date' THEN date(trip.day)
                                ELSE (SELECT value FROM trip_values WHERE row_id = trip.row_id AND name = limited.name) END AS is_it
                     FROM contract_conditions AS limited WHERE limited.clause_no = in_force.clause_no LIMIT -1 OFFSET 0))) AS is_covered
    FROM (SELECT * FROM shown {if timetable: UNION ALL SELECT * FROM absent_trips}) AS trip
    CROSS JOIN in_force USING (day, counts)
    WHERE coalesce(party = coalesce(:party, party), clause_no = 0) AND (status <> 'absent' OR holds_absent OR absent_band NOT NULL)
      AND (status <> 'not_in_service' OR clause_no = 0 OR subject = 'excess_wait'))
WHERE is_covered IS NOT false;
