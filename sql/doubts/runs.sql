-- Every dated trip, for the searches for missing departures and renamed routes or parties. The key is the name.
WITH {scoped}
SELECT 'a search for doubts' AS part, key, route_id, vehicle_plate, service_date, local_minute, arrived_late,
       status <> 'flagged' AND row_id NOT IN (SELECT by_row_id FROM corrections) AS is_plain
FROM scoped
WHERE status NOT IN ('duplicate', 'superseded') AND service_date NOT NULL
ORDER BY row_id;
