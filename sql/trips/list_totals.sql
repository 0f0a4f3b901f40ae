-- How many rows a list holds, by status, with and without excepted ones. The key is whether a row is excepted.
WITH {scoped},
{tallied},
listed AS (
    SELECT key AS is_excepted, status, row_count AS in_scope, late_count * (status = 'clean') AS late_count,
           CASE WHEN :late_only THEN late_count * (status = 'clean')
                ELSE row_count * (status = coalesce(:status, status)) END AS row_count
    FROM tallied
),
parts (part, without_excepted) AS (VALUES (:part || 'answer', false), (:part || 'adjusted', true))
SELECT part, without_excepted, sum(row_count) AS total, sum(min(late_count, row_count)) AS late_count,
       sum(row_count) AS rows_read,
       sum(row_count * (status = 'clean')) AS clean_count,
       sum(row_count * (status = 'flagged')) AS flagged_count,
       sum(row_count * (status = 'duplicate')) AS duplicate_count,
       sum(row_count * (status = 'cancelled')) AS cancelled_count,
       sum(row_count * (status = 'not_in_service')) AS not_in_service_count,
       sum(row_count * (status = 'superseded')) AS superseded_count,
       sum(in_scope * (status = 'flagged')) AS flagged_in_scope
FROM parts JOIN listed ON NOT (without_excepted AND is_excepted)
GROUP BY part;
