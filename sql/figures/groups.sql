-- Every group's rows, clean trips and late ones: enough to put the groups in order.
WITH {scoped},
counted AS (
    SELECT key, key_2, key_3, count(*) AS row_count, count(*) FILTER (WHERE status = 'clean') AS clean_count,
           count(*) FILTER (WHERE status = 'clean' AND arrived_late) AS late_count
    FROM scoped
    GROUP BY key, key_2, key_3
)
SELECT :part AS part, * FROM counted;
