CREATE TABLE stop_visits (
    visit_id                 INTEGER PRIMARY KEY, -- row_id * 10,000,000 + stop_order, so that a trip's visits lie together
    stop_id                  TEXT,                -- one spelling per stop, as in `stops`; NULL if the export names none
    call_no                  INTEGER NOT NULL,    -- 1, or 2 when a trip calls at this stop a second time, and so on
    scheduled_departure_unix INTEGER,             -- seconds since 1970 UTC; NULL if empty or unreadable
    actual_departure_unix    INTEGER,             -- likewise
    scheduled_arrival_unix   INTEGER,             -- likewise
    actual_arrival_unix      INTEGER,             -- likewise
    status                   TEXT NOT NULL        -- only 'clean' visits enter figures
        CHECK (status IN ('clean', 'flagged', 'duplicate', 'skipped', 'unmeasured', 'not_in_service', 'superseded')),
    fault                    TEXT,                -- what is wrong with it, which flags it unless another status comes first
    basis                    TEXT,                -- how its actual times were got: 'export', 'reported', 'interpolated' or 'predicted'; NULL if it has none
    is_timepoint             INTEGER,             -- 1 or 0; NULL where neither export nor timetable says
    is_skipped               INTEGER NOT NULL,    -- 1 if the export says that the bus did not call
    is_repeat                INTEGER NOT NULL,    -- 1 if an earlier row of its trip is for the same call
    role                     TEXT NOT NULL,       -- 'first' gave its trip's departure, 'last' the arrival; 'only', 'between'
    is_terminus              INTEGER NOT NULL,    -- 1 if the trip is due to start or end here
    source_id                INTEGER NOT NULL,    -- its trip's export, in `sources`
    source_line              INTEGER,             -- its line there, or its number in an archive; NULL for a stop that only the timetable has
    uncertainty_s            INTEGER,             -- the true time may be this much before or after the one judged; NULL for an export's
    row_id                   INTEGER AS (         -- its trip, in `trips`
        visit_id / 10000000),
    stop_order               INTEGER AS (         -- from 1 within the trip
        visit_id % 10000000),
    position                 TEXT AS (            -- 'start', 'middle' or 'end'
        CASE WHEN NOT is_terminus THEN 'middle' WHEN role = 'first' THEN 'start' ELSE 'end' END),
    by_arrival               INTEGER AS (         -- 1 if it is judged on arrival: at the end, or for want of a departure
        CASE WHEN is_terminus AND role <> 'first'
             THEN actual_arrival_unix - scheduled_arrival_unix NOT NULL OR actual_departure_unix - scheduled_departure_unix IS NULL
             ELSE actual_arrival_unix - scheduled_arrival_unix NOT NULL AND actual_departure_unix - scheduled_departure_unix IS NULL END),
    due_unix                 INTEGER AS (         -- the scheduled time that it is judged against
        iif(by_arrival, coalesce(scheduled_arrival_unix, scheduled_departure_unix), coalesce(scheduled_departure_unix, scheduled_arrival_unix))),
    passed_unix              INTEGER AS (         -- the actual time that is judged
        iif(by_arrival, coalesce(actual_arrival_unix, actual_departure_unix), coalesce(actual_departure_unix, actual_arrival_unix))),
    delay_s                  INTEGER AS (         -- counts only where the status is 'clean'
        passed_unix - due_unix)
) STRICT;

CREATE TABLE stops (
    stop_id   TEXT PRIMARY KEY,  -- as in `stop_visits`
    stop_name TEXT               -- the export's, else the timetable's; NULL if neither has one
) STRICT, WITHOUT ROWID;

CREATE TABLE trip_directions (
    row_id    INTEGER PRIMARY KEY,  -- each row of `trips` that has visits
    direction TEXT NOT NULL         -- its kept direction; else the ends of the commonest trip that goes its way
) STRICT;

-- Every stop row is a visit now, and the table that accounted for them goes on as a view.
DROP TABLE stop_rows;

CREATE VIEW stop_rows (
    source_id,                      -- an export with a row per stop, in `sources`
    source_line,                    -- each of its rows
    row_id,                         -- the trip that it was rolled into
    role                            -- as in `stop_visits`
) AS
SELECT source_id, source_line, row_id, role FROM stop_visits WHERE source_line NOT NULL;
