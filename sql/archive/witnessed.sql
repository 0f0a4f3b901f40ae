-- How many of the clean trips a witness saw, and how many it contradicts.
WITH {scoped},
compared AS (
    SELECT (SELECT CASE WHEN arrival_differs AND NOT arrived_late
                             AND arrival_delay_s + arrival_gap_s >= (SELECT late_from_s FROM policy) THEN 'hidden_late'
                        WHEN departure_differs OR arrival_differs THEN 'contradicted'
                        WHEN arrival_gap_s IS NULL THEN 'departure_only'
                        ELSE 'agreed' END
            FROM witnessed_trips WHERE witnessed_trips.row_id = scoped.row_id) AS finding
    FROM scoped
    WHERE status = 'clean'
)
SELECT 'answer' AS part, count(*) AS trip_count, count(finding) AS witnessed_count,
       count(*) FILTER (WHERE finding = 'departure_only') AS departure_only_count,
       count(*) FILTER (WHERE finding IN ('hidden_late', 'contradicted')) AS contradicted_count,
       count(*) FILTER (WHERE finding = 'hidden_late') AS hidden_late_count
FROM compared;
