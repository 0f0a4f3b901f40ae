-- reached(value, pct): an aggregate that gives the least value that pct% of all are at or below.
-- Its rows have `through` and `total`, as for percentile.sql.
min(iif(100 * through >= {pct} * total, {value}, NULL))
