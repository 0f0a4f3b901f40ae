-- covered(listed, judges_it)
-- A row for each trip and each clause that covers it, with the band, if any, in which it counts against its party.
    SELECT *, (SELECT min(band_no) FROM contract_bands AS band
               WHERE band.clause_no = covered.clause_no
                 AND iif(state = 'measured',
                         delay_s BETWEEN from_s AND to_s
                             OR outcome = 'late' AND 1000000 * delay_s > grace_ppm * scheduled_run_s,
                         outcome = state)) AS band_no
    FROM (
        SELECT trip.*, period_no, clause_no, kind, subject, grace_ppm,
               iif(status = 'clean', iif(reads = 'departure', departure_delay_s, arrival_delay_s), NULL) AS delay_s,
               CASE WHEN status IN ('cancelled', 'absent') THEN status
                    WHEN status = 'flagged' OR reads = 'departure' AND departure_delay_s IS NULL
                         OR grace_ppm NOT NULL AND scheduled_run_s IS NULL THEN 'unmeasured'
                    ELSE 'measured' END AS state
        FROM {listed} AS trip CROSS JOIN in_force USING (service_date)
        WHERE {judges_it} AND coalesce(party = coalesce(:party, party), clause_no = 0)
          AND (minutes IS NULL OR (local_minute - from_minute + 1440) % 1440 < minutes)
          AND (where_count + without_count = 0 OR (
                SELECT total(NOT is_without) = in_force.where_count AND total(is_without) = 0
                FROM contract_conditions AS limited
                WHERE limited.clause_no = in_force.clause_no AND value = CASE name
                    WHEN (SELECT party FROM contracts) THEN trip.party
                    WHEN 'route' THEN trip.route_id
                    WHEN 'vehicle' THEN trip.vehicle_plate
                    WHEN 'device' THEN trip.device_id
                    WHEN 'date' THEN trip.service_date
                    ELSE (SELECT value FROM trip_values WHERE row_id = trip.row_id AND name = limited.name) END))
    ) AS covered
