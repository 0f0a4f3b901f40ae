-- The days on which each party has a trip.
CREATE TEMP TABLE party_days AS
WITH {contract/party_trips}
SELECT DISTINCT party, service_date FROM party_trips;
