-- Every route of the timetable.
SELECT route_no, route_id, route_short_name, route_long_name, agency_no, route_type
FROM gtfs_routes
ORDER BY route_no;
