-- Finds where `duplicates` and `corrections` are not the rows of those statuses, each with the row that stands for it.
SELECT 'duplicates', 'row ' || d.row_id || ' is not a duplicate in trips of the row that is kept for it'
FROM duplicates AS d
LEFT JOIN trips AS copy ON copy.row_id = d.row_id
LEFT JOIN trips AS kept ON kept.row_id = d.kept_row_id
WHERE copy.status IS NOT 'duplicate' OR kept.row_id IS NULL OR kept.status = 'duplicate'
   OR (d.trip_id, d.kept_trip_id) IS NOT (copy.trip_id, kept.trip_id)
   -- They agree in each time that both have; or one bus made the same run under another schedule.
   OR copy.route_id <> kept.route_id OR copy.declared <> kept.declared
   OR copy.actual_departure_unix <> kept.actual_departure_unix OR copy.actual_arrival_unix <> kept.actual_arrival_unix
   OR copy.actual_arrival_unix NOT NULL AND copy.declared IS NOT kept.declared
   OR (copy.scheduled_departure_unix <> kept.scheduled_departure_unix OR copy.scheduled_arrival_unix <> kept.scheduled_arrival_unix)
      AND (coalesce(copy.vehicle_plate, copy.device_id) = coalesce(kept.vehicle_plate, kept.device_id)
           AND copy.actual_departure_unix = kept.actual_departure_unix AND copy.actual_arrival_unix = kept.actual_arrival_unix) IS NOT true
UNION ALL
SELECT 'corrections', 'row ' || c.row_id || ' is not superseded in trips by another row'
FROM corrections AS c
LEFT JOIN trips AS replaced ON replaced.row_id = c.row_id
LEFT JOIN trips AS later ON later.row_id = c.by_row_id
WHERE replaced.status IS NOT 'superseded' OR later.row_id IS NULL OR c.by_row_id = c.row_id
UNION ALL
-- The counts in `meta` are proved against `trips` on their own.
SELECT 'duplicates', 'a duplicate row of trips is missing'
WHERE (SELECT count(*) FROM duplicates) IS NOT (SELECT CAST(value AS INTEGER) FROM meta WHERE key = 'duplicate_count')
UNION ALL
SELECT 'corrections', 'a superseded row of trips is missing'
WHERE (SELECT count(*) FROM corrections) IS NOT (SELECT CAST(value AS INTEGER) FROM meta WHERE key = 'superseded_count');
