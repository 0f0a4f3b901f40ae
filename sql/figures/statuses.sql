-- Each group's rows by status, and those of all groups together.
WITH {scoped},
{tallied},
{judged}
SELECT :total_part AS part, 'all' AS key, true AS is_total, sum(rows_read) AS rows_read,
       sum(clean_count) AS clean_count, sum(flagged_count) AS flagged_count,
       sum(duplicate_count) AS duplicate_count, sum(cancelled) AS cancelled_count,
       sum(not_in_service_count) AS not_in_service_count, sum(superseded_count) AS superseded_count
FROM judged
HAVING count(*) > 0
UNION ALL
SELECT :part, key, false, rows_read, clean_count, flagged_count, duplicate_count, cancelled,
       not_in_service_count, superseded_count
FROM judged
WHERE :is_keyed;
