-- Each route on which a witness contradicts one trip in fifty, or any trip that the export alone has on time.
WITH {scoped},
compared AS MATERIALIZED (
    SELECT route_id, contradiction_s,
           arrival_differs AND NOT arrived_late AND arrival_delay_s + arrival_gap_s >= (SELECT late_from_s FROM policy) AS is_hidden
    FROM scoped CROSS JOIN witnessed_trips USING (row_id)
)
SELECT 'for the doubts' AS part, route_id AS key, 'off_positions' AS sign,
       sum(contradiction_s > 0) AS suspect_count, count(*) AS trip_count, max(contradiction_s) AS size_s
FROM compared
GROUP BY route_id
HAVING 50 * suspect_count >= trip_count OR max(is_hidden);
