-- One route, with its agency. A route that names none belongs to the only one.
SELECT route_color,
       (SELECT min(agency_name) FROM gtfs_agency AS a
        WHERE a.agency_no = coalesce(r.agency_no, (SELECT nullif(max(agency_no) = 1, 0) FROM gtfs_agency))) AS agency_name
FROM gtfs_routes AS r
WHERE route_no = :route_no;
