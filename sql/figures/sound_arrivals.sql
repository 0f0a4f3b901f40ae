-- sound_arrivals(is_wanted): the scope's flagged rows whose fault is in something else than their arrival.
-- Copies that disagree are left out, since only one of them can be right.
SELECT arrival_delay_s, arrived_late, {keys}
FROM (SELECT 1 WHERE {is_wanted}) CROSS JOIN (
    {scope/described({figures/faulted_elsewhere})}
) AS flagged
WHERE status = 'flagged' AND conflict_group IS NULL AND arrival_delay_s NOT NULL
  AND {figures/arrival_stands(flagged.row_id)} AND {filters}
