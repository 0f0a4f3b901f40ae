-- The exceptions that reach beyond :party, and so may have been written about another.
WITH owned (row_id, trip_route, exception_set, party) AS NOT MATERIALIZED (
    SELECT row_id, route_id, exception_set, {party} FROM trips
),
covered AS MATERIALIZED (
    SELECT DISTINCT exception_set, trip_route, party IS :party AS is_own
    FROM owned
    WHERE exception_set NOT NULL
),
-- These also cover another's bus that never ran, and so has no row.
broad AS MATERIALIZED (
    SELECT exception_id, route_id FROM exceptions WHERE trip_ids IS NULL AND vehicle_plate IS NULL
),
others_routes AS MATERIALIZED (
    SELECT route_id FROM routes
    WHERE EXISTS (SELECT 1 FROM owned WHERE row_id BETWEEN first_row_id AND last_row_id AND party <> :party)
)
SELECT 'the exceptions that reach other parties' AS part, exception_id
FROM (SELECT exception_id FROM exception_sets JOIN covered USING (exception_set)
      WHERE NOT is_own OR (exception_id IN (SELECT exception_id FROM broad) AND trip_route IN others_routes)
      UNION
      SELECT exception_id FROM broad
      WHERE route_id IN others_routes OR (route_id IS NULL AND EXISTS (SELECT 1 FROM others_routes))
      {if waivers: UNION SELECT exception_id FROM waivers WHERE party IS NOT :party})
ORDER BY exception_id;
