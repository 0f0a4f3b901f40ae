CREATE TABLE aliases (
    source_id   INTEGER NOT NULL, -- the aliases file, in `sources`, whose kind is 'aliases'
    source_line INTEGER NOT NULL, -- its line there
    column_name TEXT NOT NULL,    -- 'route', 'vehicle' or a kept column
    alias       TEXT NOT NULL,    -- as written; rows that had it were sealed under the name
    name        TEXT NOT NULL,    -- as written
    PRIMARY KEY (source_id, source_line)
    -- With or without an alias, plates and kept values that differ only in case, spaces or punctuation are one.
    -- Every table spells them as `trips` and `kept_values` do, but for the values of `lookups`.
) STRICT, WITHOUT ROWID;
