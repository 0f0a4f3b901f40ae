-- Dates with a clean trip, and those of them on which the target was missed. The last key is the date.
WITH {scoped},
{tallied},
{judged}
SELECT :part AS part, count(*) AS service_days, count(*) FILTER (WHERE NOT is_within_target) AS late_days
FROM judged
WHERE clean_count > 0;
