-- Each flag that a tenth or more of an export's rows have, with the first such row. Most files have too few flags to look.
SELECT 'common flags' AS part, source_id, code, column_name, count(*) AS row_count,
       min(source_line) AS source_line, raw_text
FROM flags CROSS JOIN trips USING (row_id)
WHERE 10 * (SELECT count(*) FROM flags) >= (SELECT min(trip_count) FROM sources WHERE kind = 'trips')
  AND (declared IS NULL OR code = 'unscheduled_trip')
GROUP BY source_id, code, column_name
HAVING 10 * count(*) >= (SELECT trip_count FROM sources AS s WHERE s.source_id = trips.source_id)
ORDER BY source_id, code, column_name;
