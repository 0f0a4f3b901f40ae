-- Each party that has a trip from one date to another. A NULL date is no bound.
SELECT DISTINCT {party}
FROM trips
WHERE status IN ('clean', 'flagged', 'cancelled')
  AND service_date BETWEEN coalesce(?1, service_date) AND coalesce(?2, service_date);
