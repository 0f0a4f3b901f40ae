-- The days on which each party has a trip.
CREATE TEMP TABLE party_days AS
WITH {scoped},
ran AS (
    SELECT key, service_date FROM scoped
    WHERE status IN ('clean', 'flagged', 'cancelled' {if waits: , 'not_in_service'})
    GROUP BY key, service_date
)
SELECT CAST(key AS TEXT) AS party, CAST(service_date AS TEXT) AS service_date FROM ran;
