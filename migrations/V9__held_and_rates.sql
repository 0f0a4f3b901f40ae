-- Amounts are in minor units, such as paise. Shares are in parts per million: 10000 is 1%.

-- Made anew, since a column that is added to a table cannot keep its comment.
DROP TABLE contract_clauses;

CREATE TABLE contract_clauses (
    clause_no       INTEGER PRIMARY KEY, -- from 1, by contract and line
    contract_no     INTEGER NOT NULL,    -- in `contracts`
    clause          TEXT NOT NULL,       -- as the contract numbers it
    source_line     INTEGER NOT NULL,    -- its line in the contract's file
    kind            TEXT NOT NULL,       -- 'trip_charge', 'bus_day_charge', 'target' or 'rate'
    subject         TEXT NOT NULL,       -- a charge's event, a target's measure or what a rate is for; 'bus_day' for bus-days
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
    bonus_cap_ppm   INTEGER,             -- or that as a share of the fee
    unmeasured      TEXT NOT NULL,       -- what such a trip could cost is 'held', left 'apart', or charged: 'against'
    holds_absent    INTEGER NOT NULL,    -- 1 if a timetabled trip that the export lacks is held for too
    rate_minor      INTEGER,             -- rate: for each km, trip or bus-day, of a party that has none in `contract_rates`
    assured_units   INTEGER,             -- rate: thousandths of those assured in a period, likewise; NULL for none
    shortfall_ppm   INTEGER,             -- rate: the share of it that is paid on assured units not run
    excess_ppm      INTEGER              -- rate: and on units beyond them
) STRICT, WITHOUT ROWID;

CREATE TABLE contract_rates (
    clause_no     INTEGER NOT NULL, -- a rate, in `contract_clauses`
    party         TEXT NOT NULL,    -- each party that it names
    rate_minor    INTEGER,          -- its own rate; NULL for the clause's
    assured_units INTEGER,          -- its own assured units, in thousandths; NULL for the clause's
    PRIMARY KEY (clause_no, party)
) STRICT, WITHOUT ROWID;
