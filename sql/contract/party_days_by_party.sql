-- Later steps look up one party's days.
CREATE INDEX temp.party_days_by_party ON party_days (party, service_date);
