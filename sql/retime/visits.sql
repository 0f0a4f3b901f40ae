-- The visits of the trips in :row_ids, each trip's in order.
SELECT row_id, stop_id, call_no, due_unix, iif(status = 'clean', delay_s, NULL) AS delay_s
FROM json_each(:row_ids) AS trip
CROSS JOIN stop_visits ON visit_id BETWEEN trip.value * 10000000 AND trip.value * 10000000 + 9999999
WHERE stop_id NOT NULL AND due_unix NOT NULL AND NOT is_repeat;
