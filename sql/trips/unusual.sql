-- Late trips above the upper quartile plus 1.5 times the distance between the quartiles.
-- The key is a clean trip's delay. In that order each trip takes up four units, and a quartile is the sum over the four
-- that start at its place. That gives quarters of a second, and interpolates as a spreadsheet's QUARTILE.INC does.
WITH {scoped},
{tallied},
ordered AS (
    SELECT key AS delay_s, 4 * row_count AS units,
           4 * sum(row_count) OVER (ORDER BY key) AS through, sum(row_count) OVER () AS total
    FROM tallied
),
fence AS MATERIALIZED (
    SELECT 5 * sum(delay_s * max(0, min(through, 3 * total + 1) - max(through - units, 3 * total - 3)))
         - 3 * sum(delay_s * max(0, min(through, total + 3) - max(through - units, total - 1))) AS eighths_s
    FROM ordered
    WHERE total >= (SELECT min_trips FROM policy)
)
SELECT 'answer' AS part, sign(eighths_s) * ((abs(eighths_s) + 24) / 48) / 10.0 AS unusual_above_min,
       (SELECT coalesce(sum(late_count), 0) FROM tallied WHERE 8 * key > eighths_s) AS unusual_count
FROM fence;
