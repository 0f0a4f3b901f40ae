-- The stops of :stop_ids, a JSON list, with their names.
SELECT 'the names of stops' AS part, stop_id, stop_name FROM json_each(:stop_ids) CROSS JOIN stops ON stop_id = value;
