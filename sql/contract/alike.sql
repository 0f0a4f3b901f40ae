-- How many trips of each likeness each party has in each period.
CREATE TEMP TABLE alike AS
WITH {contract/wanted(true)}
SELECT likeness, party, period_no, min(row_id) AS row_id, count(*) AS trip_count, sum(km) AS km
FROM wanted
GROUP BY party, period_no, coalesce(likeness, row_id);
