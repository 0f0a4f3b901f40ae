-- Every stop, to find one by its id or name.
SELECT 'the stops to choose from' AS part, stop_id, coalesce(stop_name, '') AS stop_name FROM stops;
