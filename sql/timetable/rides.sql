-- The ways to ride from one list of stops to another without a change, on the routes :route_nos unless that is NULL.
SELECT a.pattern_no, route_no, a.position AS from_position, b.position AS to_position
FROM json_each(:from_stop_nos) AS origin
CROSS JOIN gtfs_pattern_stops AS a ON a.stop_no = origin.value
CROSS JOIN json_each(:to_stop_nos) AS destination
CROSS JOIN gtfs_pattern_stops AS b
     ON b.stop_no = destination.value AND b.pattern_no = a.pattern_no AND b.position > a.position
CROSS JOIN gtfs_patterns AS p ON p.pattern_no = a.pattern_no
WHERE a.can_board AND b.can_alight AND p.service_no BETWEEN :first_service_no AND :last_service_no
  AND (:route_nos IS NULL OR route_no IN (SELECT value FROM json_each(:route_nos) AS wanted));
