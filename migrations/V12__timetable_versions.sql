-- Versions of one timetable, merged into V2's tables. Both tables are empty in a file that holds one feed or none.
--
-- Each version has its own services, shapes, trips and transfer rules, numbered after the one before, so their ids may
-- repeat. Its calendar is cut off at its last date. An agency, stop or route is one row for each id, as the latest version
-- with that id gives it. Every other table is the latest version's, and feed_info has no start date. `gtfs_files` and
-- `gtfs_faults` put an earlier version's first date before the names of its files.

CREATE TABLE gtfs_versions (
    version_no       INTEGER PRIMARY KEY, -- from 1, in order of time
    source_id        INTEGER NOT NULL,    -- its feed, in `sources`
    feed_version     TEXT,                -- the publisher's name for it
    first_date       INTEGER NOT NULL,    -- its first service date, from which it holds
    last_date        INTEGER,             -- the day before the next one's; NULL for the latest
    first_service_no INTEGER NOT NULL,    -- its rows in `gtfs_services` run from this
    last_service_no  INTEGER NOT NULL,    -- to this
    first_trip_no    INTEGER NOT NULL,    -- its rows in `gtfs_trips` run from this
    last_trip_no     INTEGER NOT NULL     -- to this
) STRICT;

CREATE TABLE gtfs_transfer_versions (
    transfer_no INTEGER PRIMARY KEY, -- each row of `gtfs_transfers`
    version_no  INTEGER NOT NULL     -- the one whose rule it is, in `gtfs_versions`
) STRICT;
