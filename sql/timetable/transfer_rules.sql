-- The transfer rules, for a journey search. Type 5 only forbids staying on board, so the change is an ordinary one.
SELECT from_stop_no, from_route_no, from_trip_no, to_stop_no, to_route_no, to_trip_no,
       coalesce(transfer_type, 0) AS transfer_type, min_transfer_time, transfer_no
FROM gtfs_transfers
WHERE transfer_type IS NOT 5;
