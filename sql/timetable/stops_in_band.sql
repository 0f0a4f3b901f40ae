-- The places in one strip of a box around a point. Distances are worked out from these coordinates.
-- A stop at 0,0 has no position.
SELECT stop_no, stop_id, lat_e7, b.lon_e7
FROM gtfs_stop_bands AS b CROSS JOIN gtfs_stops USING (stop_no)
WHERE band = :band AND b.lon_e7 BETWEEN :west_e7 AND :east_e7 AND (lat_e7 OR b.lon_e7);
