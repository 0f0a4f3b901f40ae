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

CREATE TABLE witness_links (
    row_id      INTEGER PRIMARY KEY, -- each row of `trips` whose match in `gtfs_matches` a witness saw
    sighting_no INTEGER NOT NULL     -- in `archive_trips`; of several, the first that has an arrival
) STRICT;

CREATE VIEW witnessed_trips (
    row_id,                  -- each clean row of `trips` with a time that a witness has too
    sighting_no,             -- in `archive_trips`
    departure_gap_s,         -- the witness's departure minus the export's; NULL if either has none
    arrival_gap_s,           -- likewise; above 0, the bus came later than the export says
    departure_differs,       -- 1 if the gap is over the witness's uncertainty, and a minute more for an export that rounds
    arrival_differs          -- likewise
) AS
SELECT row_id, sighting_no, departure_unix - actual_departure_unix, arrival_unix - actual_arrival_unix,
       coalesce(abs(departure_unix - actual_departure_unix) > departure_uncertainty_s + 60, 0),
       coalesce(abs(arrival_unix - actual_arrival_unix) > arrival_uncertainty_s + 60, 0)
FROM witness_links CROSS JOIN trips USING (row_id) CROSS JOIN archive_trips USING (sighting_no)
WHERE status = 'clean' AND coalesce(departure_unix - actual_departure_unix, arrival_unix - actual_arrival_unix) NOT NULL;
