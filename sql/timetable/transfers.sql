-- A range of transfer rules, by id; with :to_stop_nos, those that end at a stop of that list.
SELECT a.stop_id AS from_stop_id, a.stop_name AS from_stop_name, b.stop_id AS to_stop_id, b.stop_name AS to_stop_name,
       (SELECT route_id FROM gtfs_routes WHERE route_no = from_route_no) AS from_route_id,
       (SELECT route_id FROM gtfs_routes WHERE route_no = to_route_no) AS to_route_id,
       (SELECT trip_id FROM gtfs_trips WHERE trip_no = from_trip_no) AS from_trip_id,
       (SELECT trip_id FROM gtfs_trips WHERE trip_no = to_trip_no) AS to_trip_id,
       coalesce(transfer_type, 0) AS transfer_type, min_transfer_time, t.source_line, from_route_no, to_route_no,
       transfer_no
FROM gtfs_transfers AS t
CROSS JOIN gtfs_stops AS a ON a.stop_no = from_stop_no
CROSS JOIN gtfs_stops AS b ON b.stop_no = to_stop_no
WHERE transfer_no BETWEEN :first_transfer_no AND :last_transfer_no
  AND (:to_stop_nos IS NULL OR to_stop_no IN (SELECT value FROM json_each(:to_stop_nos) AS wanted))
ORDER BY transfer_no;
