CREATE TABLE kept_columns (
    column_no  INTEGER PRIMARY KEY,  -- from 1 to 16, in order of name
    name       TEXT NOT NULL,        -- what questions call it
    lookup_key TEXT                  -- 'vehicle', 'route' or 'date' where `lookups` gives it; NULL where the exports do
) STRICT, WITHOUT ROWID;

CREATE TABLE kept_values (
    value_no    INTEGER PRIMARY KEY, -- from 1, by column and then in natural order
    column_no   INTEGER NOT NULL,    -- in `kept_columns`
    value       TEXT NOT NULL,       -- of the spellings that differ in case or spaces, the one that sorts first
    thousandths INTEGER              -- the value times 1,000 where it is a number; else NULL
) STRICT;

CREATE TABLE kept_trips (
    row_id  INTEGER PRIMARY KEY,  -- each row of `trips`; the table is empty where no column is kept
    kept_1  INTEGER,             -- its value of column 1, in `kept_values`; NULL if it has none
    kept_2  INTEGER,             -- likewise
    kept_3  INTEGER,             -- likewise
    kept_4  INTEGER,             -- likewise
    kept_5  INTEGER,             -- likewise
    kept_6  INTEGER,             -- likewise
    kept_7  INTEGER,             -- likewise
    kept_8  INTEGER,             -- likewise
    kept_9  INTEGER,             -- likewise
    kept_10 INTEGER,             -- likewise
    kept_11 INTEGER,             -- likewise
    kept_12 INTEGER,             -- likewise
    kept_13 INTEGER,             -- likewise
    kept_14 INTEGER,             -- likewise
    kept_15 INTEGER,             -- likewise
    kept_16 INTEGER              -- likewise
) STRICT;

CREATE TABLE lookups (
    source_id   INTEGER NOT NULL,    -- the look-up file, in `sources`, whose kind is 'lookup'
    source_line INTEGER NOT NULL,    -- its line there
    name        TEXT NOT NULL,       -- the kept column that this cell fills
    lookup_key  TEXT NOT NULL,       -- 'vehicle', 'route' or 'date'
    subject     TEXT NOT NULL,       -- the vehicle or route; '' for a look-up by date
    first_date  TEXT,                -- it holds for service dates from; NULL for no bound
    last_date   TEXT,                -- and to
    value       TEXT NOT NULL,       -- as written; '' if empty
    PRIMARY KEY (source_id, source_line, name)
) STRICT, WITHOUT ROWID;

CREATE VIEW trip_values (
    row_id,                          -- in `trips`; a row for each kept value that it has
    name,                            -- the kept column
    value,                           -- its value
    thousandths                      -- as in `kept_values`
) AS
SELECT row_id, name, value, thousandths
FROM kept_trips CROSS JOIN kept_values
        ON value_no IN (kept_1, kept_2, kept_3, kept_4, kept_5, kept_6, kept_7, kept_8,
                        kept_9, kept_10, kept_11, kept_12, kept_13, kept_14, kept_15, kept_16)
    CROSS JOIN kept_columns USING (column_no);

CREATE VIEW trips_kept (
    row_id,                          -- as in `trips`
    trip_id,                         -- as in `trips`
    service_date,                    -- as in `trips`
    route_id,                        -- as in `trips`
    vehicle_plate,                   -- as in `trips`
    status,                          -- as in `trips`
    arrival_delay_s,                 -- as in `trips`
    is_late,                         -- 1 or 0; NULL unless the row is clean
    operator,                        -- the kept column of that name; NULL where the row has no value
    depot,                           -- likewise
    direction,                       -- likewise
    delay_reason,                    -- likewise
    kept                             -- every kept value, as JSON: kept ->> 'make'
) AS
SELECT row_id, trip_id, service_date, route_id, vehicle_plate, status, arrival_delay_s, is_late,
       kept ->> 'operator', kept ->> 'depot', kept ->> 'direction', kept ->> 'delay_reason', kept
FROM (SELECT *, (SELECT json_group_object(name, value) FROM trip_values WHERE row_id = trips_local.row_id) AS kept
      FROM trips_local);
