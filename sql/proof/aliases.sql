-- Finds an alias that does not go with its source or a column.
SELECT 'aliases', 'line ' || source_line || ' is of no aliases file in sources, or of no column'
FROM aliases
WHERE source_id NOT IN (SELECT source_id FROM sources WHERE kind = 'aliases')
   OR column_name NOT IN ('route', 'vehicle') AND column_name NOT IN (SELECT name FROM kept_columns)
UNION ALL
SELECT 'sources', 'rows_read of source ' || source_id || ' is not what aliases gives'
FROM sources AS s
WHERE kind = 'aliases' AND rows_read <> (SELECT count(*) FROM aliases WHERE source_id = s.source_id);
