-- The derived trips that did not run to a timetabled time in the ordinary way.
WITH {scoped}
SELECT 'for the caveats' AS part, count(*) FILTER (WHERE code = 'replaced_trip') AS replaced_count,
       count(*) FILTER (WHERE code = 'headway_only') AS headway_count
FROM scoped CROSS JOIN flags USING (row_id);
