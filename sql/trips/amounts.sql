-- The sum of a kept number, by what became of the trips. The keys are the group's two, and the number as written.
WITH {scoped},
{tallied},
numbers AS MATERIALIZED (SELECT value, thousandths FROM kept_values WHERE column_no = :column_no),
amounts AS MATERIALIZED (
    SELECT key, key_2, status, trip_count * thousandths AS thousandths, trip_count * (key_3 IS NULL) AS lacking
    FROM tallied LEFT JOIN numbers ON value = key_3
    WHERE status IN ('clean', 'flagged', 'cancelled')
)
SELECT :part AS part, coalesce(key, :all) AS key, key_2,
       coalesce(sum(thousandths), 0) / 1000.0 AS scheduled,
       coalesce(sum(thousandths * (status <> 'cancelled')), 0) / 1000.0 AS operated,
       coalesce(sum(thousandths * (status = 'flagged')), 0) / 1000.0 AS unmeasured,
       CASE WHEN (SELECT knows_cancellations FROM policy) OR max(status = 'cancelled')
            THEN coalesce(sum(thousandths * (status = 'cancelled')), 0) / 1000.0 END AS lost,
       sum(lacking) AS lacking_count
FROM amounts
GROUP BY amounts.key, key_2;
