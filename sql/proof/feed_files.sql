-- Finds a file of the feed whose counts in `gtfs_files` do not add up, or are not those of its faults.
WITH counts (file, rows_excluded, warnings) AS (
    SELECT file, count(DISTINCT source_line) FILTER (WHERE severity = 'exclude'), sum(severity = 'warn')
    FROM gtfs_faults
    GROUP BY file
    -- What is stated is taken away, which must leave nothing.
    UNION ALL
    SELECT file, -rows_excluded, -warnings FROM gtfs_files
)
SELECT 'gtfs_files', 'the counts of ' || quote(file) || ' do not add up'
FROM gtfs_files
WHERE rows_read IS NOT rows_kept + rows_excluded OR imported IS NOT (rows_read NOT NULL)
   OR min(rows_kept, rows_excluded, warnings) < 0 OR max(rows_read, warnings) > 1000000000000
UNION ALL
SELECT 'gtfs_files', 'the counts of ' || quote(file) || ' are not what gtfs_faults gives'
FROM counts
GROUP BY file
HAVING sum(rows_excluded) OR sum(warnings);
