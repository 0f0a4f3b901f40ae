-- The days on which anyone has a trip.
CREATE TEMP TABLE trip_days AS
SELECT DISTINCT service_date FROM party_days;
