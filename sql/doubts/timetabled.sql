-- Each route that the sealed timetable has, with any dates on which a timetabled trip of it has no row.
SELECT 'a search for doubts' AS part, export_route_id AS route_id,
       iif(date NOT NULL, printf('%04d-%02d-%02d', date / 10000, date / 100 % 100, date % 100), NULL) AS absent_on
FROM gtfs_route_links AS link
LEFT JOIN gtfs_delivery
    ON route_date_no BETWEEN link.route_no * 100000000 AND link.route_no * 100000000 + 99999999
   AND timetabled > observed + flagged + cancelled + not_in_service;
