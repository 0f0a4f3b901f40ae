-- The dates of the rows that came from the sources with the hashes in a JSON list, with how many are clean.
SELECT coalesce(service_date, '') AS day, sum(status = 'clean') AS clean_count
FROM trips
WHERE source_id IN (SELECT source_id FROM sources WHERE sha256 IN (SELECT value FROM json_each(?1)))
GROUP BY day;
