-- The trips that a proposed timetable changes.
CREATE TEMP TABLE replayed (
    row_id   INTEGER PRIMARY KEY, -- in `trips`
    later_s  INTEGER,             -- it is due out this much later
    longer_s INTEGER,             -- and has this much longer
    moved_s  INTEGER              -- it leaves and arrives this much later than it did
);
