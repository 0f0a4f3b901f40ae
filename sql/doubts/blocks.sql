-- Every trip's numbers, in order of route and date.
SELECT 'a search for doubts' AS part, first_row_id, route_no, packed FROM trip_packs ORDER BY first_row_id;
