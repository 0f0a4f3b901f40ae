-- Visits to stops, in the shape of trips, where some clause judges them.
listed_visits AS NOT MATERIALIZED (
    SELECT trip.row_id, trip_id, service_date, route_id, vehicle_plate, device_id, party, local_minute, excuse,
           CASE visit.status WHEN 'clean' THEN 'clean' WHEN 'skipped' THEN 'cancelled' ELSE 'flagged' END AS status,
           visit.delay_s AS arrival_delay_s, NULL AS departure_delay_s, NULL AS scheduled_run_s,
           rivalry || ' ' || stop_order AS rivalry,
           visit_id, stop_order, stop_id, call_no, position, is_timepoint, due_unix, passed_unix
    FROM (SELECT 1 FROM in_force WHERE of_visits LIMIT 1) CROSS JOIN listed_trips AS trip
    CROSS JOIN stop_visits AS visit ON visit_id BETWEEN trip.row_id * 10000000 AND trip.row_id * 10000000 + 9999999
    WHERE visit.status IN ('clean', 'flagged', 'unmeasured', 'skipped')
),
covered_visits AS NOT MATERIALIZED (
    {contract/covered(listed_visits, of_visits AND (is_timepoint OR NOT timepoints_only))}
)
