-- Finds where `gtfs_platforms`, `gtfs_stop_bands` or a fare's `has_rules` is not what the feed's rows give.
WITH platforms AS NOT MATERIALIZED (
    SELECT parent_no, stop_no FROM gtfs_stops WHERE parent_no NOT NULL AND coalesce(location_type, 0) = 0
), places AS NOT MATERIALIZED (
    SELECT (lat_e7 + 900000000) / 50000 AS band, lon_e7, stop_no
    FROM gtfs_stops
    WHERE parent_no IS NULL AND coalesce(location_type, 0) <= 1 AND lat_e7 NOT NULL AND lon_e7 NOT NULL
)
SELECT 'gtfs_platforms', 'stop ' || stop_no || ' is not under the station that gtfs_stops gives'
FROM platforms AS p
WHERE NOT EXISTS (SELECT 1 FROM gtfs_platforms WHERE station_no = p.parent_no AND stop_no = p.stop_no)
UNION ALL
SELECT 'gtfs_platforms', 'there is a platform that gtfs_stops does not give'
WHERE (SELECT count(*) FROM gtfs_platforms) <> (SELECT count(*) FROM platforms)
UNION ALL
SELECT 'gtfs_stop_bands', 'stop ' || stop_no || ' is not where gtfs_stops puts it'
FROM places AS p
WHERE NOT EXISTS (SELECT 1 FROM gtfs_stop_bands WHERE band = p.band AND lon_e7 = p.lon_e7 AND stop_no = p.stop_no)
UNION ALL
SELECT 'gtfs_stop_bands', 'there is a place that gtfs_stops does not give'
WHERE (SELECT count(*) FROM gtfs_stop_bands) <> (SELECT count(*) FROM places)
UNION ALL
SELECT 'gtfs_fare_attributes', 'has_rules of fare ' || fare_no || ' is not what gtfs_fare_rules gives'
FROM gtfs_fare_attributes
WHERE has_rules NOT IN (0, 1) OR (NOT has_rules AND fare_no IN (SELECT fare_no FROM gtfs_fare_rules))
UNION ALL
-- A fare whose rules were all excluded still has rules, so each excluded rule excuses one fare.
SELECT 'gtfs_fare_attributes', 'has_rules is set for a fare that has none in gtfs_fare_rules'
WHERE (SELECT count(*) FROM gtfs_fare_attributes WHERE has_rules AND fare_no NOT IN (SELECT fare_no FROM gtfs_fare_rules))
      > (SELECT coalesce(max(rows_excluded), 0) FROM gtfs_files WHERE file = 'fare_rules.txt');
