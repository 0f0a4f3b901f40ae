-- Finds a table of the feed that is not numbered from 1 without a gap, and a number that leads to no row.
WITH numbered (name, row_count, first_no, last_no) AS (
    SELECT 'gtfs_agency', (SELECT count(*) FROM gtfs_agency),
        (SELECT min(agency_no) FROM gtfs_agency), (SELECT max(agency_no) FROM gtfs_agency)
    UNION ALL SELECT 'gtfs_stops', (SELECT count(*) FROM gtfs_stops),
        (SELECT min(stop_no) FROM gtfs_stops), (SELECT max(stop_no) FROM gtfs_stops)
    UNION ALL SELECT 'gtfs_routes', (SELECT count(*) FROM gtfs_routes),
        (SELECT min(route_no) FROM gtfs_routes), (SELECT max(route_no) FROM gtfs_routes)
    UNION ALL SELECT 'gtfs_services', (SELECT count(*) FROM gtfs_services),
        (SELECT min(service_no) FROM gtfs_services), (SELECT max(service_no) FROM gtfs_services)
    UNION ALL SELECT 'gtfs_shapes', (SELECT count(*) FROM gtfs_shapes),
        (SELECT min(shape_no) FROM gtfs_shapes), (SELECT max(shape_no) FROM gtfs_shapes)
    UNION ALL SELECT 'gtfs_shape_points', (SELECT count(*) FROM gtfs_shape_points),
        (SELECT min(point_no) FROM gtfs_shape_points), (SELECT max(point_no) FROM gtfs_shape_points)
    UNION ALL SELECT 'gtfs_transfers', (SELECT count(*) FROM gtfs_transfers),
        (SELECT min(transfer_no) FROM gtfs_transfers), (SELECT max(transfer_no) FROM gtfs_transfers)
    UNION ALL SELECT 'gtfs_fare_attributes', (SELECT count(*) FROM gtfs_fare_attributes),
        (SELECT min(fare_no) FROM gtfs_fare_attributes), (SELECT max(fare_no) FROM gtfs_fare_attributes)
    UNION ALL SELECT 'gtfs_fare_rules', (SELECT count(*) FROM gtfs_fare_rules),
        (SELECT min(rule_no) FROM gtfs_fare_rules), (SELECT max(rule_no) FROM gtfs_fare_rules)
)
SELECT name, 'the rows are not numbered from 1 without a gap'
FROM numbered
WHERE first_no <> 1 OR last_no <> row_count
UNION ALL
SELECT 'gtfs_trips', 'trip ' || trip_no || ' has a route, service or shape that is missing'
FROM gtfs_trips
WHERE route_no NOT BETWEEN 1 AND (SELECT count(*) FROM gtfs_routes)
   OR service_no NOT BETWEEN 1 AND (SELECT count(*) FROM gtfs_services)
   OR shape_no NOT BETWEEN 1 AND (SELECT count(*) FROM gtfs_shapes)
UNION ALL
SELECT 'gtfs_stops', 'stop ' || stop_no || ' has a parent that is missing'
FROM gtfs_stops
WHERE parent_no NOT BETWEEN 1 AND (SELECT count(*) FROM gtfs_stops)
UNION ALL
SELECT 'gtfs_transfers', 'transfer ' || transfer_no || ' is to a stop that is missing'
FROM gtfs_transfers
WHERE to_stop_no NOT BETWEEN 1 AND (SELECT count(*) FROM gtfs_stops)
UNION ALL
SELECT 'gtfs_fare_rules', 'rule ' || rule_no || ' is of a fare that is missing'
FROM gtfs_fare_rules
WHERE fare_no NOT BETWEEN 1 AND (SELECT count(*) FROM gtfs_fare_attributes)
UNION ALL
SELECT 'gtfs_calendar', 'service ' || service_no || ' is missing, or has a weekday that is neither 0 nor 1'
FROM gtfs_calendar
WHERE service_no NOT BETWEEN 1 AND (SELECT count(*) FROM gtfs_services)
   OR monday | tuesday | wednesday | thursday | friday | saturday | sunday NOT IN (0, 1)
UNION ALL
SELECT 'gtfs_calendar_dates', 'row ' || service_date_no || ' is not keyed by its service and date'
FROM gtfs_calendar_dates
WHERE service_no NOT BETWEEN 1 AND (SELECT count(*) FROM gtfs_services)
   OR date NOT BETWEEN 0 AND 99999999
   OR service_date_no <> service_no * 100000000 + date
UNION ALL
SELECT 'gtfs_route_links', 'a link joins routes that are not in routes and gtfs_routes'
FROM gtfs_route_links
WHERE export_route_id NOT IN (SELECT route_id FROM routes)
   OR route_no NOT BETWEEN 1 AND (SELECT count(*) FROM gtfs_routes);
