-- Each route's first and last date. Its rows are in order of date, with those that have none first.
SELECT 'a search for doubts' AS part, route_id,
       (SELECT service_date FROM trips WHERE row_id BETWEEN first_row_id AND last_row_id AND service_date NOT NULL
        ORDER BY row_id LIMIT 1) AS first_date,
       (SELECT service_date FROM trips WHERE row_id = last_row_id) AS last_date
FROM routes;
