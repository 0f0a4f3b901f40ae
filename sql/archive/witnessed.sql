-- How many of the clean trips a witness saw, and how many it contradicts.
WITH {scoped},
compared AS MATERIALIZED (
    SELECT (SELECT CASE WHEN arrival_differs AND NOT arrived_late
                             AND arrival_delay_s + arrival_gap_s >= (SELECT late_from_s FROM policy) THEN 'hidden_late'
                        WHEN contradiction_s > 0 THEN 'contradicted'
                        WHEN arrival_gap_s IS NULL THEN 'unseen_arrival'
                        ELSE 'agreed' END
            FROM witnessed_trips WHERE witnessed_trips.row_id = scoped.row_id) AS finding,
           (SELECT count(*) FROM witnessed_visits WHERE witnessed_visits.row_id = scoped.row_id) AS visit_count
    FROM scoped
    WHERE status = 'clean'
)
SELECT 'answer' AS part, count(*) AS trip_count, count(finding) AS witnessed_count,
       coalesce(sum(visit_count), 0) AS witnessed_visit_count,
       count(*) FILTER (WHERE finding = 'unseen_arrival') AS unseen_arrival_count,
       count(*) FILTER (WHERE finding IN ('hidden_late', 'contradicted')) AS contradicted_count,
       count(*) FILTER (WHERE finding = 'hidden_late') AS hidden_late_count
FROM compared;
