-- Finds a first_ and last_ pair that is not exactly the rows that belong to its row.
--
-- Each range must be full of its owner's rows, and the ranges together as long as their table.
SELECT 'gtfs_routes', 'the range of route ' || quote(route_no) || ' is not that of its rows in gtfs_patterns'
FROM gtfs_routes AS owner
WHERE coalesce(first_pattern_no, last_pattern_no) NOT NULL
  AND coalesce(last_pattern_no - first_pattern_no + 1, 0) IS NOT (
    SELECT nullif(count(*), 0) FROM gtfs_patterns
    WHERE pattern_no BETWEEN first_pattern_no AND last_pattern_no AND route_no = owner.route_no)
UNION ALL
SELECT 'gtfs_routes', 'a row of gtfs_patterns is in no range'
WHERE (SELECT coalesce(sum(last_pattern_no - first_pattern_no + 1), 0) FROM gtfs_routes)
      <> (SELECT count(*) FROM gtfs_patterns)
UNION ALL
SELECT 'gtfs_stops', 'the range of stop ' || quote(stop_no) || ' is not that of its rows in gtfs_transfers'
FROM gtfs_stops AS owner
WHERE coalesce(first_transfer_no, last_transfer_no) NOT NULL
  AND coalesce(last_transfer_no - first_transfer_no + 1, 0) IS NOT (
    SELECT nullif(count(*), 0) FROM gtfs_transfers
    WHERE transfer_no BETWEEN first_transfer_no AND last_transfer_no AND from_stop_no = owner.stop_no)
UNION ALL
SELECT 'gtfs_stops', 'a row of gtfs_transfers is in no range'
WHERE (SELECT coalesce(sum(last_transfer_no - first_transfer_no + 1), 0) FROM gtfs_stops)
      <> (SELECT count(*) FROM gtfs_transfers)
UNION ALL
SELECT 'gtfs_shapes', 'the range of shape ' || quote(shape_no) || ' is not that of its rows in gtfs_shape_points'
FROM gtfs_shapes AS owner
WHERE coalesce(last_point_no - first_point_no + 1, 0) IS NOT (
    SELECT nullif(count(*), 0) FROM gtfs_shape_points
    WHERE point_no BETWEEN first_point_no AND last_point_no AND shape_no = owner.shape_no)
UNION ALL
SELECT 'gtfs_shapes', 'a row of gtfs_shape_points is in no range'
WHERE (SELECT coalesce(sum(last_point_no - first_point_no + 1), 0) FROM gtfs_shapes)
      <> (SELECT count(*) FROM gtfs_shape_points)
UNION ALL
SELECT 'gtfs_fare_origins', 'the range of origin ' || quote(origin_id) || ' is not that of its rows in gtfs_fare_rules'
FROM gtfs_fare_origins AS owner
WHERE coalesce(last_rule_no - first_rule_no + 1, 0) IS NOT (
    SELECT nullif(count(*), 0) FROM gtfs_fare_rules
    WHERE rule_no BETWEEN first_rule_no AND last_rule_no AND coalesce(origin_id, '') = owner.origin_id)
UNION ALL
SELECT 'gtfs_fare_origins', 'a row of gtfs_fare_rules is in no range'
WHERE (SELECT coalesce(sum(last_rule_no - first_rule_no + 1), 0) FROM gtfs_fare_origins)
      <> (SELECT count(*) FROM gtfs_fare_rules);
