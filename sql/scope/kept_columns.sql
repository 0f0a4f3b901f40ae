-- Every kept column, with how many values it has and the first that is not a number.
SELECT column_no, name, lookup_key, coalesce(value_count, 0) AS value_count, first_text
FROM kept_columns LEFT JOIN (
    SELECT column_no, count(*) AS value_count, min(value) FILTER (WHERE thousandths IS NULL) AS first_text
    FROM kept_values
    GROUP BY column_no
) USING (column_no)
ORDER BY column_no;
