-- Whether any service runs on the service day :date (:weekday 0 is Monday).
SELECT EXISTS (
    SELECT 1
    FROM gtfs_services AS s
    WHERE {runs_on(s.service_no, :date, :weekday)});
