-- Later steps look them up for each party and day.
CREATE INDEX temp.wide_exception_days ON wide_exceptions (service_date);
