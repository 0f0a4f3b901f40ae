-- The rows that a question is about, of every status, each with the keys that it is grouped by.
policy AS MATERIALIZED (
    SELECT coalesce(:late_threshold_s, late_threshold_s) AS threshold_s,
           coalesce(:late_threshold_s, late_threshold_s) + late_from_s - late_threshold_s AS late_from_s,
           late_from_s AS sealed_late_from_s, target_basis_points, min_trips,
           -- Format 1 sealed neither of these.
           coalesce((SELECT value FROM meta WHERE key = 'cancelled'), 'doubtful') AS cancelled_are,
           coalesce((SELECT value FROM meta WHERE key = 'unmeasured'), 'doubtful') AS unmeasured_are,
           (SELECT value ->> 'cancellations' FROM meta WHERE key = 'capabilities') AS knows_cancellations
    FROM settings
),
described AS NOT MATERIALIZED (
    {scope/described({runs})}
),
scoped AS NOT MATERIALIZED (
    SELECT *, {keys}
    FROM described
    WHERE {filters}
)
