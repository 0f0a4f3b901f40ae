-- arrival_stands(flagged_row): whether every fault of a flagged row leaves its arrival to be believed.
NOT EXISTS (SELECT 1 FROM flags AS fault
            WHERE fault.row_id = {flagged_row} AND severity = 'exclude'
              AND CASE :believable ->> code WHEN 'both' THEN false
                                            WHEN 'other_end' THEN coalesce(column_name, '') NOT IN ('scheduled_departure', 'actual_departure', 'service_date')
                                            ELSE true END)
