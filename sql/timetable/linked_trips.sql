-- The pairs of trips between which transfers.txt lets a rider stay on board (type 4), or forbids it (type 5).
SELECT DISTINCT from_trip_no, to_trip_no, transfer_type = 4 AS may_stay
FROM gtfs_transfers
WHERE transfer_type IN (4, 5) AND from_trip_no NOT NULL AND to_trip_no NOT NULL
ORDER BY from_trip_no, to_trip_no;
