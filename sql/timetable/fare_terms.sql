-- What Fares v2 can tell about a ride: its route's network, and the areas of its two stops as JSON lists.
-- A platform with no area of its own has its station's.
WITH ends (stop_no, areas) AS (
    SELECT stop_no, (SELECT json_group_array(area_id) FROM gtfs_stop_areas
                     WHERE stop_no = coalesce((SELECT stop_no FROM gtfs_stop_areas WHERE stop_no = s.stop_no), s.parent_no))
    FROM gtfs_stops AS s
    WHERE stop_no IN (:from_stop_no, :to_stop_no)
)
SELECT coalesce((SELECT network_id FROM gtfs_route_networks WHERE route_no = :route_no),
                (SELECT network_id FROM gtfs_route_extras WHERE route_no = :route_no), '') AS network_id,
       (SELECT areas FROM ends WHERE stop_no = :from_stop_no) AS from_areas,
       (SELECT areas FROM ends WHERE stop_no = :to_stop_no) AS to_areas;
