-- Every stop, for a journey search to find the walks between them.
SELECT stop_no, lat_e7, lon_e7, parent_no, coalesce(location_type, 0) = 0 AS is_platform
FROM gtfs_stops
ORDER BY stop_no;
