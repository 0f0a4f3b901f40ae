-- Finds an archive whose items are not all accounted for, and a sighting or a link that the other tables do not bear out.
WITH archives AS MATERIALIZED (
    SELECT source_id, kind, how_read FROM sources WHERE how_read ->> 'archive' NOT NULL
), derived (source_id, date, departure_unix, arrival_unix, uncertainty_s, is_cancelled, weight) AS (
    SELECT source_id, CAST(replace(service_date, '-', '') AS INTEGER), actual_departure_unix, actual_arrival_unix,
           (SELECT iif(visit.actual_arrival_unix = trips.actual_arrival_unix, uncertainty_s, NULL) FROM stop_visits AS visit
            WHERE visit_id BETWEEN trips.row_id * 10000000 AND trips.row_id * 10000000 + 9999999 ORDER BY visit_id DESC),
           declared IS 'cancelled', 1
    FROM (SELECT 1 FROM archives WHERE kind = 'trips' LIMIT 1) CROSS JOIN trips
    WHERE declared IS NOT 'not_in_service' OR EXISTS (SELECT 1 FROM flags WHERE flags.row_id = trips.row_id AND code = 'headway_only')
    UNION ALL
    SELECT source_id, date, departure_unix, arrival_unix, arrival_uncertainty_s, is_cancelled, -1
    FROM archive_trips WHERE source_id IN (SELECT source_id FROM archives WHERE kind = 'trips')
), linkable AS MATERIALIZED (
    SELECT row_id, headway_s NOT NULL AS is_nominal, trip_no, date, start_s
    FROM (SELECT 1 FROM archives WHERE kind = 'witness' LIMIT 1) CROSS JOIN gtfs_matches CROSS JOIN gtfs_runs USING (run_no)
), standing AS MATERIALIZED (
    SELECT trip_no, date, start_s,
           coalesce(min(sighting_no) FILTER (WHERE arrival_unix NOT NULL), min(sighting_no)) AS sighting_no
    FROM archive_trips WHERE source_id IN (SELECT source_id FROM archives WHERE kind = 'witness')
    GROUP BY trip_no, date, start_s
), linked (row_id, sighting_no) AS MATERIALIZED (
    SELECT row_id, sighting_no FROM linkable JOIN standing USING (trip_no, date, start_s) WHERE NOT is_nominal
    UNION ALL
    -- SQL knows no time zones, but in every one a day begins on a quarter of an hour.
    SELECT row_id, sighting_no
    FROM linkable CROSS JOIN witness_links USING (row_id) CROSS JOIN trips USING (row_id) CROSS JOIN archive_trips AS seen USING (sighting_no)
    WHERE is_nominal AND (seen.trip_no, seen.date) = (linkable.trip_no, linkable.date)
      AND (scheduled_departure_unix - seen.start_s) % 900 = 0
), capabilities (name, holds) AS (
    SELECT 'archive', count(*) > 0 FROM archives
    UNION ALL SELECT 'derived', count(*) > 0 FROM archives WHERE kind = 'trips'
    UNION ALL SELECT 'witness', count(*) > 0 FROM sources WHERE kind = 'witness'
)
SELECT 'meta', 'capabilities does not have ' || name || ' as sources gives it'
FROM capabilities
WHERE holds <> coalesce((SELECT value ->> name FROM meta WHERE key = 'capabilities'), 0)
UNION ALL
SELECT 'archive_items', 'the ' || kind_of.value || 's of source ' || source_id || ' do not add up to those that were read'
FROM archives CROSS JOIN json_each('["snapshot", "trip_update", "ping"]') AS kind_of
WHERE how_read ->> ('$.archive.' || kind_of.value)
      IS NOT (SELECT coalesce(sum(item_count), 0) FROM archive_items WHERE source_id = archives.source_id AND item = kind_of.value)
UNION ALL
SELECT 'archive_items', 'a row is of no archive in sources, or counts nothing'
FROM archive_items WHERE source_id NOT IN (SELECT source_id FROM archives) OR item_count < 1
UNION ALL
SELECT 'archive_spans', 'a row is of no archive in sources, or ends before it starts'
FROM archive_spans WHERE source_id NOT IN (SELECT source_id FROM archives) OR to_unix < from_unix
UNION ALL
SELECT 'archive_trips', 'sighting ' || sighting_no || ' is of no archive or timetabled trip, or has a time with no basis or uncertainty'
FROM archive_trips
WHERE source_id NOT IN (SELECT source_id FROM archives)
   OR trip_no NOT BETWEEN 1 AND (SELECT coalesce(max(trip_no), 0) FROM gtfs_trips)
   OR (departure_unix NOT NULL) <> coalesce(departure_basis IN ('reported', 'interpolated', 'predicted') AND departure_uncertainty_s >= 0, 0)
   OR (arrival_unix NOT NULL) <> coalesce(arrival_basis IN ('reported', 'interpolated', 'predicted') AND arrival_uncertainty_s >= 0, 0)
UNION ALL
SELECT 'archive_passings', 'a row is of no trip that a witness saw, or has no basis or uncertainty'
FROM archive_passings AS passing
WHERE basis NOT IN ('reported', 'interpolated', 'predicted') OR uncertainty_s < 0
   OR NOT EXISTS (SELECT 1 FROM archive_trips CROSS JOIN sources USING (source_id)
                  WHERE sighting_no = passing.sighting_no AND kind = 'witness')
UNION ALL
SELECT 'archive_trips', 'the trips of source ' || source_id || ' on ' || date || ' are not those in trips and stop_visits'
FROM derived
GROUP BY source_id, date, departure_unix, arrival_unix, uncertainty_s, is_cancelled
HAVING sum(weight) <> 0
UNION ALL
SELECT 'witness_links', 'row ' || row_id || ' is not linked as gtfs_matches and archive_trips give it'
FROM (SELECT * FROM (SELECT * FROM linked EXCEPT SELECT * FROM witness_links)
      UNION ALL
      SELECT * FROM (SELECT * FROM witness_links EXCEPT SELECT * FROM linked));
