-- The trips that the exports list, from four weeks before the first period, each with the party that it names.
{scoped},
party_trips AS NOT MATERIALIZED (
    SELECT *, CAST({party} AS TEXT) AS party FROM scoped AS trips
    WHERE status IN ('clean', 'flagged', 'cancelled')
          {if waits: -- A bus that has only a headway to keep cannot be late, but riders do wait for it.
          OR status = 'not_in_service' AND EXISTS (SELECT 1 FROM flags WHERE row_id = trips.row_id AND code = 'headway_only')}
)
