-- Finds a source whose counts are not those of its rows, and a row whose source is not of its kind.
SELECT 'sources', 'source ' || source_id || ' is misnumbered, of no known kind, or does not say how it was read'
FROM sources
WHERE source_id NOT BETWEEN 1 AND (SELECT count(*) FROM sources)
   OR kind NOT IN ('trips', 'exceptions', 'notes', 'gtfs', 'lookup', 'contract', 'witness', 'aliases', 'ledger')
   OR (kind = 'trips') <> (trip_count > 0)
   OR NOT json_valid(how_read)
UNION ALL
SELECT 'sources', 'skipped_lines of source ' || source_id || ' is not what the table skipped_lines gives'
FROM sources AS s
WHERE skipped_lines <> (SELECT coalesce(sum(line_count), 0) FROM skipped_lines WHERE source_id = s.source_id)
UNION ALL
SELECT 'sources', 'rows_read of source ' || source_id || ' is not what notes or gtfs_files gives'
FROM sources AS s
WHERE rows_read <> CASE kind
        WHEN 'notes' THEN (SELECT count(*) FROM notes WHERE source_id = s.source_id)
    WHEN 'gtfs' THEN (SELECT coalesce(sum(rows_read), 0) FROM gtfs_files)
                     - (SELECT coalesce(sum(rows_read), 0) FROM sources WHERE kind = 'gtfs' AND source_id <> s.source_id)
    END
UNION ALL
SELECT 'skipped_lines', 'line ' || source_line || ' is of no export in sources'
FROM skipped_lines
WHERE source_id NOT IN (SELECT source_id FROM sources WHERE kind = 'trips')
UNION ALL
SELECT 'exceptions', 'exception ' || exception_id || ' is of no exceptions file in sources'
FROM exceptions
WHERE source_id NOT IN (SELECT source_id FROM sources WHERE kind = 'exceptions')
UNION ALL
SELECT 'notes', 'line ' || source_line || ' is of no notes file in sources'
FROM notes
WHERE source_id NOT IN (SELECT source_id FROM sources WHERE kind = 'notes');
