-- Finds a kept column or value that is misnumbered, and a look-up that does not go with its column or its source.
SELECT 'kept_columns', 'column ' || column_no || ' is misnumbered, or out of the order of names'
FROM (SELECT *, lag(name) OVER (ORDER BY column_no) AS name_before FROM kept_columns)
WHERE column_no NOT BETWEEN 1 AND min(16, (SELECT count(*) FROM kept_columns)) OR name <= name_before
   OR lookup_key NOT IN ('vehicle', 'route', 'date', 'trip_id')
UNION ALL
SELECT 'kept_values', 'value ' || value_no || ' is misnumbered, or of no column'
FROM kept_values AS own
WHERE column_no NOT IN (SELECT column_no FROM kept_columns) OR value_no < 1
   OR value_no > 1 AND NOT EXISTS (SELECT 1 FROM kept_values WHERE value_no = own.value_no - 1 AND column_no <= own.column_no)
UNION ALL
SELECT 'lookups', 'line ' || source_line || ' is of no look-up in sources, fills no kept column, or has a date that is not one'
FROM lookups
WHERE source_id NOT IN (SELECT source_id FROM sources WHERE kind = 'lookup')
   OR NOT EXISTS (SELECT 1 FROM kept_columns WHERE name = lookups.name AND lookup_key = lookups.lookup_key)
   OR date(first_date, '+0 days') IS NOT first_date OR date(last_date, '+0 days') IS NOT last_date
UNION ALL
SELECT 'sources', 'rows_read of source ' || source_id || ' is not what lookups gives'
FROM sources AS s
WHERE kind = 'lookup' AND rows_read <> (SELECT count(DISTINCT source_line) FROM lookups WHERE source_id = s.source_id);
