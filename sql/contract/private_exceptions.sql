-- The exceptions that reach one party alone. Any other may have been written about somebody else than its reader.
WITH owned (row_id, trip_route, exception_set, party) AS NOT MATERIALIZED (
    SELECT row_id, route_id, exception_set, CAST({party} AS TEXT) FROM trips
),
covered AS MATERIALIZED (
    SELECT DISTINCT exception_id, trip_route, party
    FROM (SELECT DISTINCT exception_set, trip_route, party FROM owned WHERE exception_set NOT NULL) JOIN exception_sets USING (exception_set)
),
-- These also cover another's bus that never ran, and so has no row.
broad AS MATERIALIZED (
    SELECT exception_id, route_id FROM exceptions WHERE trip_ids IS NULL AND vehicle_plate IS NULL
),
-- NULL for a route that several ran.
route_parties AS MATERIALIZED (
    SELECT route_id, iif(EXISTS (SELECT 1 FROM owned WHERE row_id BETWEEN first_row_id AND last_row_id AND party <> one), NULL, one) AS party
    FROM (SELECT route_id, first_row_id, last_row_id,
                 (SELECT party FROM owned WHERE row_id BETWEEN first_row_id AND last_row_id AND party NOT NULL) AS one
          FROM routes)
    WHERE one NOT NULL
),
reach AS (
    SELECT exception_id, party FROM covered
    UNION SELECT exception_id, other.party FROM covered JOIN broad USING (exception_id) JOIN route_parties AS other ON other.route_id = trip_route
    UNION SELECT exception_id, party FROM broad JOIN route_parties USING (route_id)
    UNION SELECT exception_id, party FROM broad, (SELECT DISTINCT party FROM route_parties LIMIT 2) WHERE route_id IS NULL
    {if waivers: UNION SELECT exception_id, party FROM waivers}
)
SELECT 'the exceptions that reach one party' AS part, exception_id, min(party) AS party
FROM reach
GROUP BY exception_id
HAVING count(*) = 1 AND count(party) = 1
ORDER BY exception_id;
