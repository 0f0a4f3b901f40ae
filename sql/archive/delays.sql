-- The clean trips by their derived delay, and by how far out that may be.
WITH {scoped}
SELECT 'for other thresholds' AS part, arrival_delay_s, coalesce({archive/arrival_uncertainty(scoped.row_id)}, 0) AS uncertainty_s,
       count(*) AS trip_count
FROM scoped
WHERE status = 'clean'
GROUP BY 2, 3;
