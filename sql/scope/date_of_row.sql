-- One row's date, for finding where a route's dates begin and end.
SELECT service_date FROM trips WHERE row_id = :row_id;
