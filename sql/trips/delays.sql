-- An export's clean trips by their delay, which is the key.
WITH {scoped},
{tallied}
SELECT 'for other thresholds' AS part, key AS arrival_delay_s, 0 AS uncertainty_s, row_count AS trip_count
FROM tallied
WHERE status = 'clean';
