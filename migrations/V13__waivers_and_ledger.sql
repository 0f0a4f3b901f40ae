CREATE TABLE waivers (
    exception_id  INTEGER PRIMARY KEY, -- after those of `exceptions`: one that only statements heed, as it has a status or a limit
    source_id     INTEGER NOT NULL,    -- the exceptions file, in `sources`
    source_line   INTEGER NOT NULL,    -- its line there
    trip_ids      TEXT,                -- scope, as in `exceptions`
    vehicle_plate TEXT,                -- likewise
    route_id      TEXT,                -- likewise
    first_date    TEXT,                -- likewise
    last_date     TEXT,                -- likewise
    reason        TEXT NOT NULL,       -- why it was asked for
    approver      TEXT NOT NULL,       -- who decided it; '' for a claim
    row_count     INTEGER NOT NULL,    -- rows of `trips` in that scope, before the limits below
    party         TEXT,                -- limit: one party to the contract, spelt as the trips have it
    clause        TEXT,                -- limit: one clause, as the contract numbers it
    from_minute   INTEGER,             -- limit: `local_minute` from
    minutes       INTEGER,             -- limit: the length of that window
    status        TEXT NOT NULL        -- only 'approved' changes pay; 'rejected' answers a claim on the same trips
        CHECK (status IN ('approved', 'claimed', 'rejected'))
) STRICT, WITHOUT ROWID;

CREATE TABLE ledger (
    source_id   INTEGER NOT NULL, -- the ledger, in `sources`
    source_line INTEGER NOT NULL, -- its line there; one that repeats a line of an earlier ledger is not here
    party       TEXT NOT NULL,    -- spelt as the trips have it
    date        TEXT NOT NULL,    -- any day of the period that it is for
    kind        TEXT NOT NULL     -- a fine takes from what is payable, and a credit adds to it
        CHECK (kind IN ('paid', 'fine', 'credit')),
    thousandths INTEGER NOT NULL, -- its amount times 1,000
    reason      TEXT NOT NULL,    -- as written
    approver    TEXT NOT NULL,    -- as written
    PRIMARY KEY (source_id, source_line)
) STRICT, WITHOUT ROWID;
