CREATE TABLE public_reasons (
    exception_id  INTEGER PRIMARY KEY, -- in `exceptions`; only those that give one
    public_reason TEXT NOT NULL        -- what one party's statement shows in place of its reason
) STRICT, WITHOUT ROWID;
