-- The visits of the trips in scope, of every status.
WITH {scoped}
SELECT 'each visit' AS part, scoped.row_id, direction, stop_order, stop_id, call_no, stop_name, visit.status, fault, basis, uncertainty_s, is_timepoint,
       due_unix, passed_unix, iif(visit.status = 'clean', delay_s, NULL) AS delay_s, utc_offset_min, visit.source_line
FROM scoped
CROSS JOIN trip_directions AS way ON way.row_id = scoped.row_id
CROSS JOIN stop_visits AS visit ON visit_id BETWEEN scoped.row_id * 10000000 AND scoped.row_id * 10000000 + 9999999
LEFT JOIN stops USING (stop_id)
ORDER BY visit_id
LIMIT :limit;
