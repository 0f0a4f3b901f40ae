-- Amounts are in minor units, such as paise. Shares are in parts per million: 10000 is 1%.

CREATE TABLE contracts (
    contract_no     INTEGER PRIMARY KEY, -- from 1, in order of date
    source_id       INTEGER NOT NULL,    -- its file, in `sources`, whose kind is 'contract'
    name            TEXT NOT NULL,       -- as it calls itself
    currency        TEXT NOT NULL,       -- such as 'INR'
    decimals        INTEGER NOT NULL,    -- of the currency: with 2, every amount here is in hundredths
    party           TEXT NOT NULL,       -- what names a trip's party: 'route', 'vehicle' or a kept column
    first_date      TEXT,                -- it holds for service dates from; NULL for no bound
    last_date       TEXT,                -- and to, or until the next contract starts
    fee_minor       INTEGER,             -- for each period, of a party that has none in `contract_parties`
    cap_minor       INTEGER,             -- the most that one statement may deduct; NULL for no cap
    cap_ppm         INTEGER,             -- or that as a share of the fee, in parts per million
    bonus_cap_minor INTEGER,             -- the most that one statement may add
    bonus_cap_ppm   INTEGER,             -- or that as a share of the fee
    text            TEXT NOT NULL        -- its file, from which every contract table follows
) STRICT, WITHOUT ROWID;

CREATE TABLE contract_periods (
    period_no      INTEGER PRIMARY KEY, -- from 1, in order, over the dates of `trips`
    contract_no    INTEGER NOT NULL,    -- in `contracts`
    period         TEXT NOT NULL,       -- '2026-07', '2026-W27', or its two dates
    first_date     TEXT NOT NULL,       -- its first service date
    last_date      TEXT NOT NULL,       -- its last
    day_count      INTEGER NOT NULL,    -- its days
    full_day_count INTEGER NOT NULL     -- more where the contract starts or ends within it; the fee is in proportion
) STRICT, WITHOUT ROWID;

CREATE TABLE contract_parties (
    contract_no INTEGER NOT NULL, -- in `contracts`
    party       TEXT NOT NULL,    -- each that it names, spelt as the trips have it
    fee_minor   INTEGER,          -- for each period; NULL where it has no fee of its own
    PRIMARY KEY (contract_no, party)
) STRICT, WITHOUT ROWID;

CREATE TABLE contract_clauses (
    clause_no       INTEGER PRIMARY KEY, -- from 1, by contract and line
    contract_no     INTEGER NOT NULL,    -- in `contracts`
    clause          TEXT NOT NULL,       -- as the contract numbers it
    source_line     INTEGER NOT NULL,    -- its line in the contract's file
    kind            TEXT NOT NULL,       -- 'trip_charge', 'bus_day_charge' or 'target'
    subject         TEXT NOT NULL,       -- a charge's event or a target's measure; 'bus_day' for bus-days
    reads           TEXT,                -- the delay that its bands are of: 'arrival' or 'departure'; NULL for none, or a visit's
    grace_ppm       INTEGER,             -- a trip is also in the late band if delayed by more than this share of its run
    first_date      TEXT,                -- limit: service dates from
    last_date       TEXT,                -- limit: service dates to
    weekdays        INTEGER NOT NULL,    -- limit: a bit for each, Monday lowest; 127 is all
    from_minute     INTEGER,             -- limit: `local_minute` from; NULL for the whole day
    minutes         INTEGER,             -- limit: the length of that window
    where_count     INTEGER NOT NULL,    -- limit: names in `contract_conditions` that a trip must match
    without_count   INTEGER NOT NULL,    -- limit: names there that it must not
    timepoints_only INTEGER NOT NULL,    -- limit: 1 if only visits to timepoints are judged
    bus_count       INTEGER,             -- buses due each day, unless `contract_buses` gives them; NULL for those listed
    min_trips       INTEGER,             -- target: with fewer trips or visits judged, it gives nothing
    target_ppm      INTEGER,             -- target: the share below which a penalty starts
    bonus_from_ppm  INTEGER,             -- target: the share above which a bonus starts
    step_ppm        INTEGER,             -- target: one step
    target_s        INTEGER,             -- or, on excess wait: the wait above which a penalty starts
    bonus_below_s   INTEGER,             -- the wait below which a bonus starts
    step_s          INTEGER,             -- and one step
    part_steps      INTEGER,             -- target: 1 if part of a step short counts as a step
    penalty_minor   INTEGER,             -- target: for each step short
    penalty_ppm     INTEGER,             -- or that as a share of the fee
    bonus_minor     INTEGER,             -- target: for each whole step over
    bonus_ppm       INTEGER,             -- or that as a share of the fee
    cap_minor       INTEGER,             -- the most that it may deduct in a period; NULL for no cap
    cap_ppm         INTEGER,             -- or that as a share of the fee
    bonus_cap_minor INTEGER,             -- the most that it may add
    bonus_cap_ppm   INTEGER              -- or that as a share of the fee
) STRICT, WITHOUT ROWID;

CREATE TABLE contract_bands (
    clause_no    INTEGER NOT NULL, -- in `contract_clauses`
    band_no      INTEGER NOT NULL, -- from 1; a row for each thing that counts against a party under it
    outcome      TEXT NOT NULL,    -- 'late', 'early', 'cancelled', 'unmeasured', 'absent' or 'bus_day'
    from_s       INTEGER,          -- for late and early: delays from this, early ones being negative
    to_s         INTEGER,          -- to this, both included
    amount_minor INTEGER NOT NULL, -- for each; 0 under a target
    PRIMARY KEY (clause_no, band_no)
) STRICT, WITHOUT ROWID;

CREATE TABLE contract_conditions (
    clause_no  INTEGER NOT NULL, -- in `contract_clauses`
    is_without INTEGER NOT NULL, -- 0 for `where`, 1 for `without`
    name       TEXT NOT NULL,    -- 'route', 'vehicle', 'device', 'date' or a kept column
    value      TEXT NOT NULL,    -- spelt as the trips have it; those of one name are alternatives
    PRIMARY KEY (clause_no, is_without, name, value)
) STRICT, WITHOUT ROWID;

CREATE TABLE contract_buses (
    clause_no INTEGER NOT NULL, -- a bus_day_charge, in `contract_clauses`
    party     TEXT NOT NULL,    -- each party that it binds
    bus_count INTEGER NOT NULL, -- the buses that it must run each day
    PRIMARY KEY (clause_no, party)
) STRICT, WITHOUT ROWID;
