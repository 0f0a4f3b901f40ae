-- Every route, and where its rows are.
SELECT route_no, route_id, substr(route_label, 1, 200) AS route_label, first_row_id, last_row_id
FROM routes
ORDER BY route_no;
