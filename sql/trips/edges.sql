-- The delays between which from :fewest_late to :most_late trips are late. The key is a clean trip's delay.
WITH {scoped},
{tallied},
ordered AS (SELECT key AS delay_s, sum(row_count) OVER (ORDER BY key DESC) AS this_late FROM tallied)
SELECT 'for holds_for_thresholds' AS part,
       max(delay_s) FILTER (WHERE this_late > :most_late) AS must_not_be_late_s,
       max(delay_s) FILTER (WHERE this_late >= :fewest_late AND :fewest_late > 0) AS must_be_late_s
FROM ordered;
