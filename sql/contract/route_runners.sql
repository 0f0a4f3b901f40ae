-- The parties that ran each route of the timetable in each period.
CREATE TEMP TABLE route_runners AS
SELECT * FROM (SELECT route_no, period_no, party, count(*) OVER (PARTITION BY route_no, period_no) = 1 AS is_only
               FROM (SELECT DISTINCT route_no, period_no, party FROM runners JOIN gtfs_route_links ON export_route_id = route_id
                     WHERE party NOT NULL))
GROUP BY route_no, period_no, party;
