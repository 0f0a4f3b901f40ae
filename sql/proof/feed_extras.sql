-- Finds a number in the tables of Fares v2, or of a file's extra fields, that leads to no row.
WITH used (name, least, most, row_count) AS (
    SELECT 'gtfs_agency_extras', min(agency_no), max(agency_no), (SELECT count(*) FROM gtfs_agency)
    FROM gtfs_agency_extras
    UNION ALL SELECT 'gtfs_stop_extras', min(stop_no), max(stop_no), (SELECT max(stop_no) FROM gtfs_stops)
    FROM gtfs_stop_extras
    UNION ALL SELECT 'gtfs_route_extras', min(route_no), max(route_no), (SELECT max(route_no) FROM gtfs_routes)
    FROM gtfs_route_extras
    UNION ALL SELECT 'gtfs_trip_extras', min(trip_no), max(trip_no), (SELECT max(trip_no) FROM gtfs_trips)
    FROM gtfs_trip_extras
    UNION ALL SELECT 'gtfs_stop_areas', min(stop_no), max(stop_no), (SELECT max(stop_no) FROM gtfs_stops)
    FROM gtfs_stop_areas
    UNION ALL SELECT 'gtfs_route_networks', min(route_no), max(route_no), (SELECT max(route_no) FROM gtfs_routes)
    FROM gtfs_route_networks
    UNION ALL SELECT 'gtfs_timeframes', min(service_no), max(service_no), (SELECT count(*) FROM gtfs_services)
    FROM gtfs_timeframes
)
SELECT name, 'a row belongs to something that is missing'
FROM used
WHERE least < 1 OR most > row_count;
