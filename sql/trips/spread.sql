-- The delays on each side of the threshold, and the span of all but the earliest 0.1% and the latest 0.5%.
-- The key is a clean trip's delay.
WITH {scoped},
{tallied},
ordered AS (
    SELECT key AS delay_s, row_count, late_count,
           sum(row_count) OVER (ORDER BY key) AS through, sum(row_count) OVER () AS total
    FROM tallied
)
SELECT 'threshold_gap' AS part,
       max(delay_s) FILTER (WHERE late_count = 0) AS largest_not_late_s,
       min(delay_s) FILTER (WHERE late_count > 0) AS smallest_late_s,
       coalesce(sum(row_count) FILTER (WHERE delay_s BETWEEN threshold_s - 120 AND threshold_s + 119), 0) AS near_count,
       min(delay_s) FILTER (WHERE through > total / 1000) AS low_s,
       min(delay_s) FILTER (WHERE through > total * 995 / 1000) AS high_s
FROM policy CROSS JOIN ordered;
