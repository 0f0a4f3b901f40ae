-- The disclosed exceptions: those of :exception_sets, a JSON list, or else every one, waivers too.
SELECT 'the exceptions' AS part, exception_id, trip_ids, vehicle_plate, route_id, first_date, last_date,
       reason, approver, row_count, NULL AS party, NULL AS clause, NULL AS time_of_day, NULL AS status
FROM exceptions
WHERE :exception_sets IS NULL
   OR exception_id IN (SELECT exception_id FROM exception_sets
                       WHERE exception_set IN (SELECT value FROM json_each(:exception_sets)))
{if waivers: UNION ALL
SELECT 'the exceptions', exception_id, trip_ids, vehicle_plate, route_id, first_date, last_date, reason, approver, row_count, party, clause,
       strftime('%H:%M', 60 * from_minute, 'unixepoch') || strftime('-%H:%M', 60 * (from_minute + minutes), 'unixepoch'), status
FROM waivers
WHERE :exception_sets IS NULL}
ORDER BY exception_id;
