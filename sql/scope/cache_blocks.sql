-- The blocks of the column cache that hold a run of rows. A block has at most 1,024.
SELECT first_row_id, route_no, packed
FROM trip_packs
WHERE first_row_id BETWEEN (SELECT max(first_row_id) FROM trip_packs WHERE first_row_id <= :first) AND :last
ORDER BY first_row_id;
