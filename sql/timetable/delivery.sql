-- The timetabled trips of :routes, a JSON list of route numbers, and what became of them: in all, by route or
-- by route and day, as :by says.
SELECT CASE :by WHEN 'all' THEN :part WHEN 'route' THEN 'routes.*' ELSE 'each route and day' END AS part,
       iif(:by = 'all', 'all', route_id) AS key, iif(:by = 'all', NULL, d.route_no) AS route_no,
       iif(:by = 'day', date, NULL) AS date,
       sum(timetabled) AS timetabled_count, sum(observed) AS observed_count, sum(flagged) AS flagged_count,
       sum(cancelled) AS cancelled_count, sum(not_in_service) AS not_in_service_count,
       sum(timetabled - observed - flagged - cancelled - not_in_service) AS absent_count,
       sum(untimetabled) AS untimetabled_count, sum(by_trip_id) AS matched_by_trip_id,
       sum(observed + flagged + cancelled + not_in_service - by_trip_id) AS matched_by_route_and_departure,
       sum(retimed) AS retimed_count,
       {percent(sum(observed), sum(timetabled))} AS observed_pct,
       {percent(sum(timetabled - observed - flagged - cancelled - not_in_service), sum(timetabled))} AS absent_pct,
       min(first_match_no) AS first_match_no, max(last_match_no) AS last_match_no
FROM json_each(:routes) AS wanted
CROSS JOIN gtfs_delivery AS d
    ON route_date_no BETWEEN wanted.value * 100000000 + :first_date AND wanted.value * 100000000 + :last_date
LEFT JOIN gtfs_routes AS r ON r.route_no = d.route_no
GROUP BY CASE :by WHEN 'route' THEN d.route_no WHEN 'day' THEN route_date_no END
ORDER BY CASE :by WHEN 'route' THEN d.route_no WHEN 'day' THEN route_date_no END;
