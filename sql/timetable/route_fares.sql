-- The fares that hold somewhere on a route.
SELECT fare_no
FROM gtfs_fare_attributes AS f
WHERE coalesce(f.agency_no = (SELECT agency_no FROM gtfs_routes WHERE route_no = :route_no), 1)
  AND (NOT has_rules
       OR fare_no IN (SELECT fare_no FROM gtfs_fare_rules WHERE coalesce(route_no, :route_no) = :route_no));
