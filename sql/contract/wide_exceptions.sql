-- Exceptions that name no trip, and so can excuse what has no row.
CREATE TEMP TABLE wide_exceptions AS
SELECT CAST(service_date AS TEXT) AS service_date, exception_id, lower(vehicle_plate) AS vehicle_plate, lower(route_id) AS route_id
FROM exceptions CROSS JOIN days
WHERE trip_ids IS NULL AND service_date BETWEEN coalesce(first_date, service_date) AND coalesce(last_date, service_date);
