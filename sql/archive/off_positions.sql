-- Each route on which a witness contradicts one trip in fifty, or any trip that the export alone has on time.
WITH {scoped}
SELECT 'for the doubts' AS part, route_id AS key, 'off_positions' AS sign,
       sum(departure_differs OR arrival_differs) AS suspect_count, count(*) AS trip_count,
       max(max(iif(departure_differs, abs(departure_gap_s), 0), iif(arrival_differs, abs(arrival_gap_s), 0))) AS size_s
FROM scoped CROSS JOIN witnessed_trips USING (row_id)
GROUP BY route_id
HAVING 50 * suspect_count >= trip_count
    OR max(arrival_differs AND NOT arrived_late AND arrival_delay_s + arrival_gap_s >= (SELECT late_from_s FROM policy));
