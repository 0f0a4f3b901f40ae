-- In a file of format 1, finds an export whose rows are not accounted for, and a stop row that is of nothing.
SELECT 'sources', 'rows_read of source ' || source_id || ' is not what trips or stop_rows gives'
FROM sources AS s
WHERE kind = 'trips'
  AND rows_read <> coalesce((SELECT nullif(count(*), 0) FROM stop_rows WHERE source_id = s.source_id), trip_count)
UNION ALL
SELECT 'stop_rows', 'line ' || source_line || ' is of no export, or of no row of trips'
FROM stop_rows
WHERE row_id NOT BETWEEN 1 AND (SELECT coalesce(max(row_id), 0) FROM trips)
   OR source_id NOT IN (SELECT source_id FROM sources WHERE kind = 'trips');
