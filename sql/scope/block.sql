-- One block of the column cache.
SELECT packed FROM trip_packs WHERE first_row_id = :first_row_id;
