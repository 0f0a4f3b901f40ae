CREATE TABLE archive_items (
    source_id  INTEGER NOT NULL, -- a realtime archive, in `sources`: of kind 'trips' if they are derived from it, else 'witness'
    item       TEXT NOT NULL,    -- 'snapshot', 'trip_update' or 'ping'
    fate       TEXT NOT NULL,    -- 'used', or why it was set aside
    item_count INTEGER NOT NULL, -- together they are all that was read, as how_read counts it
    PRIMARY KEY (source_id, item, fate)
) STRICT, WITHOUT ROWID;

CREATE TABLE archive_spans (
    from_unix INTEGER NOT NULL, -- an archive was recording from this second
    to_unix   INTEGER NOT NULL, -- to this one, with no silence of over 5 minutes
    source_id INTEGER NOT NULL, -- the archive, in `sources`
    PRIMARY KEY (from_unix, to_unix, source_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE archive_trips (
    sighting_no             INTEGER PRIMARY KEY, -- from 1: each timetabled trip that an archive shows, by archive and date
    source_id               INTEGER NOT NULL,    -- the archive, in `sources`
    date                    INTEGER NOT NULL,    -- the timetable's service day, as YYYYMMDD
    trip_no                 INTEGER NOT NULL,    -- in `gtfs_trips`
    start_s                 INTEGER NOT NULL,    -- when it was due out, in seconds into that day
    vehicle                 TEXT,                -- the bus that was seen furthest along it; NULL if none is named
    is_cancelled            INTEGER NOT NULL,    -- 1 if the feed's last word was that it would not run
    departure_unix          INTEGER,             -- when it left its first stop; NULL if that was not seen
    departure_basis         TEXT,                -- 'reported', 'interpolated' or 'predicted'
    departure_uncertainty_s INTEGER,             -- the true time may be this much earlier or later
    arrival_unix            INTEGER,             -- when it reached its last stop; NULL if that was not seen
    arrival_basis           TEXT,                -- as for the departure
    arrival_uncertainty_s   INTEGER              -- likewise
) STRICT;

CREATE TABLE archive_passings (
    sighting_no    INTEGER NOT NULL, -- in `archive_trips`: a trip that a witness saw, if an export before it has a row per stop
    stop_id        TEXT NOT NULL,    -- in `gtfs_stops`: each stop between its ends that it calls at once, and was seen to leave
    departure_unix INTEGER NOT NULL, -- when it left
    basis          TEXT NOT NULL,    -- 'reported', 'interpolated' or 'predicted'
    uncertainty_s  INTEGER NOT NULL, -- the true time may be this much earlier or later
    PRIMARY KEY (sighting_no, stop_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE witness_links (
    row_id      INTEGER PRIMARY KEY, -- each row of `trips` whose match in `gtfs_matches` a witness saw
    sighting_no INTEGER NOT NULL     -- in `archive_trips`; of several, the first that has an arrival
) STRICT;

CREATE VIEW witnessed_visits (
    row_id,                  -- in `trips`
    visit_id,                -- each of its clean visits between the ends whose departure a witness has too
    stop_id,                 -- as in `stop_visits`
    actual_departure_unix,   -- the export's
    departure_unix,          -- the witness's
    basis,                   -- as in `archive_passings`
    uncertainty_s,           -- likewise
    gap_s,                   -- above 0, the bus left later than the export says
    differs                  -- 1 if the gap is over the uncertainty, and 3 minutes more because a trip has many stops
) AS
SELECT link.row_id, visit_id, visit.stop_id, actual_departure_unix, departure_unix, seen.basis, seen.uncertainty_s,
       departure_unix - actual_departure_unix, abs(departure_unix - actual_departure_unix) > seen.uncertainty_s + 180
FROM witness_links AS link
CROSS JOIN stop_visits AS visit ON visit_id BETWEEN link.row_id * 10000000 AND link.row_id * 10000000 + 9999999
CROSS JOIN archive_passings AS seen ON seen.sighting_no = link.sighting_no AND seen.stop_id = visit.stop_id
WHERE status = 'clean' AND role = 'between' AND actual_departure_unix NOT NULL;

CREATE VIEW witnessed_trips (
    row_id,                  -- each clean row of `trips` with a time that a witness has too
    sighting_no,             -- in `archive_trips`
    departure_gap_s,         -- the witness's departure minus the export's; NULL if either has none
    arrival_gap_s,           -- likewise; above 0, the bus came later than the export says
    departure_differs,       -- 1 if the gap is over the witness's uncertainty, and a minute more for an export that rounds
    arrival_differs,         -- likewise
    contradiction_s          -- the widest gap of those that differ, at either end or in `witnessed_visits`; 0 if none does
) AS
SELECT *, max(departure_differs * coalesce(abs(departure_gap_s), 0), arrival_differs * coalesce(abs(arrival_gap_s), 0),
              (SELECT coalesce(max(abs(gap_s)), 0) FROM witnessed_visits WHERE row_id = ends.row_id AND differs))
FROM (
    SELECT row_id, sighting_no, departure_unix - actual_departure_unix AS departure_gap_s,
           arrival_unix - actual_arrival_unix AS arrival_gap_s,
           coalesce(abs(departure_unix - actual_departure_unix) > departure_uncertainty_s + 60, 0) AS departure_differs,
           coalesce(abs(arrival_unix - actual_arrival_unix) > arrival_uncertainty_s + 60, 0) AS arrival_differs
    FROM witness_links CROSS JOIN trips USING (row_id) CROSS JOIN archive_trips USING (sighting_no)
    WHERE status = 'clean'
) AS ends
WHERE coalesce(departure_gap_s, arrival_gap_s) NOT NULL OR EXISTS (SELECT 1 FROM witnessed_visits WHERE row_id = ends.row_id);
