-- The trips that a witness contradicts, the widest gap first. Each has the stop between its ends that differs most.
WITH {scoped},
listed AS MATERIALIZED (
    SELECT row_id, trip_id, service_date, route_id, vehicle_plate, seen.vehicle AS witness_vehicle,
           scoped.source_id, source_line, utc_offset_min, arrived_late, contradiction_s,
           arrival_delay_s + arrival_gap_s >= (SELECT late_from_s FROM policy) AS is_late_by_witness,
           actual_departure_unix, departure_unix, departure_gap_s, departure_uncertainty_s, departure_basis, departure_differs,
           actual_arrival_unix, arrival_unix, arrival_gap_s, arrival_uncertainty_s, arrival_basis, arrival_differs
    FROM scoped CROSS JOIN witnessed_trips USING (row_id) CROSS JOIN archive_trips AS seen USING (sighting_no)
    WHERE contradiction_s > 0
    ORDER BY contradiction_s DESC, row_id
    LIMIT :limit OFFSET :offset
), stops AS MATERIALIZED (
    SELECT row_id, count(*) OVER (PARTITION BY row_id) AS contradicted_stop_count,
           row_number() OVER (PARTITION BY row_id ORDER BY abs(gap_s) DESC, visit_id) AS place,
           stop_id, visit.actual_departure_unix AS actual_stop_unix, visit.departure_unix AS stop_unix, gap_s AS stop_gap_s,
           uncertainty_s AS stop_uncertainty_s, basis AS stop_basis, differs AS stop_differs
    FROM listed CROSS JOIN witnessed_visits AS visit USING (row_id)
    WHERE differs
)
SELECT 'each trip' AS part, *
FROM listed LEFT JOIN (SELECT * FROM stops WHERE place = 1) USING (row_id)
ORDER BY contradiction_s DESC, row_id;
