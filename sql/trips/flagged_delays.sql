-- The flagged trips whose delay can be believed, by that delay.
WITH {scoped},
{figures/sound_arrivals}
SELECT 'for other thresholds' AS part, arrival_delay_s, 0 AS uncertainty_s, count(*) AS trip_count
FROM sound_arrivals
GROUP BY 2;
