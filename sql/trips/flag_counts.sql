-- How many rows have each flag.
WITH {scoped}
SELECT 'flag_counts.*' AS part, code AS key, severity, count(DISTINCT flags.row_id) AS row_count
FROM flags CROSS JOIN scoped ON scoped.row_id = flags.row_id
WHERE flags.row_id BETWEEN coalesce(:first_row_id, 1) AND coalesce(:last_row_id, 1 << 62)
GROUP BY code, severity
ORDER BY severity, row_count DESC, code;
