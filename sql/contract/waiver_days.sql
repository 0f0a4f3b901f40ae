-- Each waiver on each of its days.
CREATE TEMP TABLE waiver_days AS
SELECT CAST(service_date AS TEXT) AS waived_on, period_no AS waived_in, exception_id, status AS decision,
       ';' || lower(trip_ids) || ';' AS of_trips, lower(vehicle_plate) AS of_vehicle, lower(route_id) AS of_route,
       party AS of_party, lower(clause) AS of_clause, from_minute AS since_minute, minutes AS for_minutes
FROM waivers CROSS JOIN days
WHERE service_date BETWEEN coalesce(first_date, service_date) AND coalesce(last_date, service_date);
