-- The exceptions that cover whole dates, of one route or of all.
SELECT 'a search for doubts' AS part, route_id, first_date, last_date
FROM exceptions
WHERE trip_ids IS NULL AND vehicle_plate IS NULL AND first_date NOT NULL AND last_date NOT NULL;
