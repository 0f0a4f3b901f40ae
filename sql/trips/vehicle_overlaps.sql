-- How often, in the whole file, a vehicle is scheduled in two places at once.
SELECT 'for the caveats' AS part, overlap_pairs FROM vehicles WHERE vehicle_plate = :bus;
