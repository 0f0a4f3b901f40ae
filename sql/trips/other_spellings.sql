-- The trip ids that are not all ASCII, whose letter case SQLite cannot fold.
WITH {scoped}
SELECT DISTINCT 'ids to choose from' AS part, trip_id
FROM scoped
WHERE length(trip_id) < length(CAST(trip_id AS BLOB));
