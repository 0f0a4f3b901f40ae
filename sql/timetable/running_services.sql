-- The services that run on the service day :date (:weekday 0 is Monday).
SELECT service_no
FROM gtfs_services AS s
WHERE {runs_on(s.service_no, :date, :weekday)};
