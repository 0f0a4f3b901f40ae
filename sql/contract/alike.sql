-- How many trips of each likeness each party has in each period, in order of likeness.
CREATE TEMP TABLE alike AS
WITH {contract/wanted(true)}
SELECT likeness, party, period_no, min(row_id) AS row_id, count(*) AS trip_count, sum(km) AS km
FROM wanted
GROUP BY coalesce(likeness, row_id), period_no, party
ORDER BY coalesce(likeness, row_id), period_no, party;
