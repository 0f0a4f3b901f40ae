-- The leg rules that fit a ride on the network :network_id ('' for none), between two JSON lists of areas. Where a
-- parameter is NULL, any rule fits it. With rule_priority, an empty field fits anything. Without, it fits only what
-- no rule names, and an exact rule ranks above it.
WITH from_areas (id) AS (SELECT value FROM json_each(:from_areas)),
to_areas (id) AS (SELECT value FROM json_each(:to_areas)),
unnamed AS MATERIALIZED (
    SELECT NOT EXISTS (SELECT 1 FROM gtfs_fare_leg_rules WHERE network_id = :network_id) AS network,
           :from_areas = '[]' OR EXISTS (SELECT id FROM from_areas EXCEPT SELECT from_area_id FROM gtfs_fare_leg_rules)
               AS from_area,
           :to_areas = '[]' OR EXISTS (SELECT id FROM to_areas EXCEPT SELECT to_area_id FROM gtfs_fare_leg_rules)
               AS to_area
)
SELECT fare_product_id, from_timeframe_group_id, to_timeframe_group_id, source_line,
       coalesce(rule_priority,
                (network_id NOT NULL OR :network_id IS '') AND (from_area_id NOT NULL OR :from_areas IS '[]')
                AND (to_area_id NOT NULL OR :to_areas IS '[]')) AS rank,
       source_line IN (SELECT source_line FROM gtfs_faults WHERE file = 'fare_leg_rules.txt' AND code = 'unread_condition')
           AS has_unread_condition
FROM unnamed CROSS JOIN gtfs_fare_leg_rules
WHERE (:network_id IS NULL OR iif(network_id IS NULL, rule_priority NOT NULL OR network, network_id = :network_id))
  AND (:from_areas IS NULL OR iif(from_area_id IS NULL, rule_priority NOT NULL OR from_area, from_area_id IN from_areas))
  AND (:to_areas IS NULL OR iif(to_area_id IS NULL, rule_priority NOT NULL OR to_area, to_area_id IN to_areas))
ORDER BY leg_rule_no;
