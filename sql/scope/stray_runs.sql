-- Where the rows with no route are, and each route's rows with no date. They come first.
SELECT 1, coalesce((SELECT min(first_row_id) - 1 FROM routes), 1 << 62)
WHERE EXISTS (SELECT 1 FROM unplaced WHERE route_no = 0)
UNION ALL
SELECT first_row_id,
       coalesce((SELECT min(row_id) - 1 FROM trips
                 WHERE row_id BETWEEN first_row_id AND last_row_id AND service_date NOT NULL), last_row_id)
FROM unplaced JOIN routes USING (route_no);
