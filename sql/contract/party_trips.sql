-- The trips that the exports list, from four weeks before the first period, each with the party that it names.
{scoped},
party_trips AS NOT MATERIALIZED (
    SELECT *, CAST({party} AS TEXT) AS party FROM scoped AS trips WHERE status IN ('clean', 'flagged', 'cancelled')
)
