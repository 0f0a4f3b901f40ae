-- Clean trips in bins of :bin_s seconds from :first_s. The two end bins take everything beyond them.
-- The key is a clean trip's delay.
WITH {scoped},
{tallied}
SELECT 'histogram.*' AS part,
       (:first_s + :bin_s * min(max(tallied.key - :first_s, 0) / :bin_s, :bins - 1)) / 60 AS key,
       sum(row_count) AS trip_count, sum(late_count) AS late_count,
       max(tallied.key NOT BETWEEN :first_s AND :first_s + :bin_s * :bins - 1) AS open_ended
FROM tallied
GROUP BY 2
ORDER BY 2;
