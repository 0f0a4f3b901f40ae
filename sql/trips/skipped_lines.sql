-- A page of the lines that held no trip.
SELECT 'the skipped lines' AS part, name AS source, source_line, line_count, kind, raw_text,
       (SELECT count(*) FROM skipped_lines) AS total
FROM (SELECT * FROM skipped_lines ORDER BY source_id, source_line LIMIT :limit OFFSET :offset) AS line
JOIN (SELECT source_id, name FROM sources) USING (source_id)
ORDER BY source_id, source_line;
