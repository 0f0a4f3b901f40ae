CREATE TABLE trip_links (
    row_id            INTEGER PRIMARY KEY, -- in `trips`; only rows whose export gives one of these
    scheduled_trip_id TEXT,                -- the timetable's id for the trip, where the export has its own too
    stop_id           TEXT                 -- the stop that the row's arrival times are for
) STRICT;
