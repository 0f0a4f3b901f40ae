-- described(trips): rows of `trips`, with what keys and filters need to know of them.
    SELECT trips.*, {kept}
           arrival_delay_s >= (SELECT late_from_s FROM policy) AS arrived_late,
           arrival_delay_s - (SELECT sealed_late_from_s FROM policy) AS past_threshold_s,
           scheduled_arrival_unix - scheduled_departure_unix AS scheduled_run_s, 100 * booked_seats / capacity AS seats_pct,
           -- 1 where --odd-offset repaired the row, and 2 where an offset was assumed.
           CASE WHEN repaired THEN 1
                WHEN EXISTS (SELECT 1 FROM flags WHERE flags.row_id = trips.row_id AND code = 'assumed_offset')
                THEN 2 ELSE 0 END AS offset_mark
    -- The bounds on row_id only save time. Left unset, as in a script, they let every row through.
    FROM {trips}
