-- Finds a value of `meta` that is not what the small tables give, and a setting that SQL would read otherwise.
WITH exports AS (
    SELECT *, sha256 IS lag(sha256) OVER (ORDER BY source_id) AS is_same_file
    FROM sources
    WHERE kind = 'trips'
), derived (key, value) AS (
    SELECT 'exception_count', count(*) FROM exceptions
    UNION ALL SELECT 'note_count', count(*) FROM notes
    UNION ALL SELECT 'source_rows_read', coalesce(sum(rows_read), 0) FROM exports
    UNION ALL SELECT 'skipped_line_count', coalesce(sum(skipped_lines), 0) FROM exports
    UNION ALL SELECT 'wall_clock', iif(max(how_read ->> 'wall_clock'), 'true', 'false') FROM exports
    UNION ALL SELECT 'source_sha256', coalesce(
        (SELECT group_concat(sha256, ',')
                OVER (ORDER BY source_id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
         FROM exports WHERE NOT is_same_file),
        (SELECT value FROM meta WHERE key = 'feed_sha256'))
    UNION ALL SELECT 'export_date', (SELECT value FROM meta WHERE key = 'last_service_date')
              FROM meta WHERE key = 'export_date_inferred' AND value = 'true'
    UNION ALL SELECT 'late_threshold_s', late_threshold_s FROM settings
    UNION ALL SELECT 'target_basis_points', min(target_basis_points, 10000) FROM settings
    UNION ALL SELECT 'min_trips', min_trips FROM settings
), capabilities (name, holds) AS (
    SELECT 'cancellations', max(how_read ->> 'marks_cancellations') AND min(how_read ->> 'could_mark_cancellations')
    FROM exports
    UNION ALL SELECT 'timetable', count(*) > 0 FROM sources WHERE kind = 'gtfs'
)
SELECT 'meta', key || ' should be ' || quote(derived.value) || ', not ' || quote(meta.value)
FROM derived LEFT JOIN meta USING (key)
WHERE coalesce(meta.value, '') <> coalesce(CAST(derived.value AS TEXT), '')
UNION ALL
SELECT 'meta', 'capabilities does not have ' || name || ' as sources gives it'
FROM capabilities
WHERE coalesce(holds, 0) <> coalesce((SELECT value ->> name FROM meta WHERE key = 'capabilities'), 0);
