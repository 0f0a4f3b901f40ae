-- Where each block of the column cache begins and ends.
SELECT first_row_id, route_no,
       coalesce(lead(first_row_id) OVER (ORDER BY first_row_id), (SELECT max(row_id) + 1 FROM trips)) AS next_row_id
FROM trip_packs
ORDER BY first_row_id;
