-- Each route's or party's rows by week or day. They show whether a search for doubts need read the rows.
WITH {scoped},
{tallied}
SELECT 'a search for doubts' AS part, key, key_2, sum(row_count) AS row_count, sum(late_count) AS late_count
FROM tallied
WHERE status NOT IN ('duplicate', 'superseded') AND key NOT NULL AND key_2 NOT NULL
GROUP BY key, key_2
ORDER BY key, key_2;
