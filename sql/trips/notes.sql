-- Every line of the operations notes.
SELECT 'notes to search' AS part, name, source_line, note
FROM notes JOIN sources USING (source_id)
ORDER BY source_id, source_line;
