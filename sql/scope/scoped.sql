-- The rows that a question is about, of every status, each with the keys that it is grouped by.
policy AS MATERIALIZED (
    SELECT coalesce(:late_threshold_s, late_threshold_s) AS threshold_s,
           coalesce(:late_threshold_s, late_threshold_s) + late_from_s - late_threshold_s AS late_from_s,
           target_basis_points, min_trips,
           (SELECT value ->> 'cancellations' FROM meta WHERE key = 'capabilities') AS knows_cancellations
    FROM settings
),
described AS NOT MATERIALIZED (
    SELECT trips.*,
           arrival_delay_s >= (SELECT late_from_s FROM policy) AS arrived_late,
           scheduled_arrival_unix - scheduled_departure_unix AS scheduled_run_s,
           -- 1 where --odd-offset repaired the row, and 2 where an offset was assumed.
           CASE WHEN repaired THEN 1
                WHEN EXISTS (SELECT 1 FROM flags WHERE flags.row_id = trips.row_id AND code = 'assumed_offset')
                THEN 2 ELSE 0 END AS offset_mark
    -- The bounds on row_id only save time. Left unset, as in a script, they let every row through.
    FROM {trips}
),
scoped AS NOT MATERIALIZED (
    SELECT *, {keys}
    FROM described
    WHERE {filters}
)
