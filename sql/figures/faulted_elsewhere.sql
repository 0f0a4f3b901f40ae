-- Few rows have flags, so it is quicker to start from those.
(SELECT DISTINCT row_id AS flagged_id FROM flags
 WHERE row_id BETWEEN coalesce(:first_row_id, 1) AND coalesce(:last_row_id, 1 << 62)
   AND severity = 'exclude' AND column_name <> 'actual_arrival' AND :believable ->> code NOT NULL)
CROSS JOIN trips ON row_id = flagged_id
