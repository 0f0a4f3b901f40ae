-- The services that run on the service day :date (:weekday 0 is Monday).
SELECT service_no
FROM gtfs_services AS s
WHERE coalesce(
        (SELECT exception_type = 1 FROM gtfs_calendar_dates WHERE service_date_no = s.service_no * 100000000 + :date),
        (SELECT :date BETWEEN start_date AND end_date AND weekdays >> :weekday & 1
         FROM gtfs_calendar WHERE service_no = s.service_no));
