-- The trips that a witness contradicts, the largest gap first.
WITH {scoped}
SELECT 'each trip' AS part, row_id, trip_id, service_date, route_id, vehicle_plate, seen.vehicle AS witness_vehicle,
       scoped.source_id, source_line, utc_offset_min, arrived_late,
       arrival_delay_s + arrival_gap_s >= (SELECT late_from_s FROM policy) AS is_late_by_witness,
       actual_departure_unix, departure_unix, departure_gap_s, departure_uncertainty_s, departure_basis, departure_differs,
       actual_arrival_unix, arrival_unix, arrival_gap_s, arrival_uncertainty_s, arrival_basis, arrival_differs
FROM scoped CROSS JOIN witnessed_trips USING (row_id) CROSS JOIN archive_trips AS seen USING (sighting_no)
WHERE departure_differs OR arrival_differs
ORDER BY max(iif(departure_differs, abs(departure_gap_s), 0), iif(arrival_differs, abs(arrival_gap_s), 0)) DESC, row_id
LIMIT :limit OFFSET :offset;
