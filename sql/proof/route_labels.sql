-- Finds a route whose label is not its most frequent one, or whose labels are on more rows than it has.
SELECT 'route_labels', 'a label of route_no ' || route_no || ' is on no row, or its route is not in routes'
FROM route_labels AS l
WHERE row_count < 1 OR row_count > 4294967295 OR NOT EXISTS (SELECT 1 FROM routes WHERE route_no = l.route_no)
UNION ALL
SELECT 'route_labels', 'the labels of route_no ' || route_no || ' are on more rows than it has'
FROM routes AS r
WHERE (SELECT sum(row_count) FROM route_labels WHERE route_no = r.route_no) > last_row_id - first_row_id + 1
UNION ALL
SELECT 'routes', 'route_label of route_no ' || route_no || ' is not its most frequent one in route_labels'
FROM routes AS r
WHERE route_label IS NOT (SELECT route_label FROM route_labels WHERE route_no = r.route_no
                          ORDER BY row_count DESC, route_label LIMIT 1);
