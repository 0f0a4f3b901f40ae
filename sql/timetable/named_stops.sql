-- Every stop and station that has a position and a name, but for platforms that only repeat their station's.
SELECT stop_no, stop_name, lat_e7, lon_e7, parent_no
FROM gtfs_stops AS s
WHERE coalesce(location_type, 0) <= 1 AND stop_name NOT NULL AND lat_e7 NOT NULL AND lon_e7 NOT NULL
  AND (parent_no IS NULL OR stop_name IS NOT (SELECT stop_name FROM gtfs_stops WHERE stop_no = s.parent_no))
ORDER BY stop_no;
