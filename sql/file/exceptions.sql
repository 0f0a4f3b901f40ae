-- The disclosed exceptions: those of :exception_sets, a JSON list, or else every one.
SELECT 'the exceptions' AS part, exception_id, trip_ids, vehicle_plate, route_id, first_date, last_date,
       reason, approver, row_count
FROM exceptions
WHERE :exception_sets IS NULL
   OR exception_id IN (SELECT exception_id FROM exception_sets
                       WHERE exception_set IN (SELECT value FROM json_each(:exception_sets)))
ORDER BY exception_id;
