-- The buses that the export lacks, for the program's own sums.
WITH {stops/absent}
SELECT route_id, service_date, direction, stop_id, call_no, due_unix FROM absent_calls WHERE NOT is_last OR :stops NOT NULL;
