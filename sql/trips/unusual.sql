-- Late trips above the upper quartile plus 1.5 times the distance between the quartiles.
-- The key is a clean trip's delay.
WITH {scoped},
{tallied},
ordered AS (
    SELECT key AS delay_s, row_count, sum(row_count) OVER (ORDER BY key) AS through, sum(row_count) OVER () AS total
    FROM tallied
),
-- In 200ths of a second.
fence AS MATERIALIZED (
    SELECT 5 * {percentile(delay_s, row_count, 75)}
         - 3 * {percentile(delay_s, row_count, 25)} AS above
    FROM ordered
    WHERE total >= (SELECT min_trips FROM policy)
)
SELECT 'answer' AS part, {rounded(above, 1200)} / 10.0 AS unusual_above_min,
       (SELECT coalesce(sum(late_count), 0) FROM tallied WHERE 200 * key > above) AS unusual_count
FROM fence;
