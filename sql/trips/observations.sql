-- Overlaps and shared departures for a run of routes and days, which count from 1970.
SELECT 'observations' AS part,
       -- Over every route, a pair that spans two is counted already, at its later trip.
       coalesce(sum(overlaps_earlier + overlaps_elsewhere * (:first_route_no > 0)), 0) AS vehicle_overlap_pairs,
       coalesce(sum(shared_slots), 0) AS shared_slot_groups
FROM observations
WHERE route_no BETWEEN :first_route_no AND :last_route_no AND day_no BETWEEN :first_day_no AND :last_day_no;
