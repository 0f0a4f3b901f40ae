-- The scope's flagged rows whose fault is in something else than their arrival. Copies that disagree are left out, since
-- only one of them can be right. Few rows have flags, so it is quicker to start from those.
sound_arrivals AS NOT MATERIALIZED (
    SELECT * FROM (
    {scope/described((SELECT DISTINCT row_id AS flagged_id FROM flags
          WHERE row_id BETWEEN coalesce(:first_row_id, 1) AND coalesce(:last_row_id, 1 << 62)
            AND severity = 'exclude' AND column_name <> 'actual_arrival' AND :believable ->> code NOT NULL)
    CROSS JOIN trips ON row_id = flagged_id)}) AS flagged
    WHERE status = 'flagged' AND conflict_group IS NULL AND arrival_delay_s NOT NULL
      AND {figures/arrival_stands(flagged.row_id)} AND {filters}
)
