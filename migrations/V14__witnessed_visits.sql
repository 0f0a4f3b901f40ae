-- A time that was moved may come before that of the stop before, and that must not hide it from a witness.
DROP VIEW witnessed_visits;

CREATE VIEW witnessed_visits (
    row_id,                  -- in `trips`
    visit_id,                -- each of its visits between the ends, clean or out of order, whose departure a witness has too
    stop_id,                 -- as in `stop_visits`
    actual_departure_unix,   -- the export's
    departure_unix,          -- the witness's
    basis,                   -- as in `archive_passings`
    uncertainty_s,           -- likewise
    gap_s,                   -- above 0, the bus left later than the export says
    differs                  -- 1 if the gap is over the uncertainty, and 3 minutes more because a trip has many stops
) AS
SELECT link.row_id, visit_id, visit.stop_id, actual_departure_unix, departure_unix, seen.basis, seen.uncertainty_s,
       departure_unix - actual_departure_unix, abs(departure_unix - actual_departure_unix) > seen.uncertainty_s + 180
FROM witness_links AS link
CROSS JOIN stop_visits AS visit ON visit_id BETWEEN link.row_id * 10000000 AND link.row_id * 10000000 + 9999999
CROSS JOIN archive_passings AS seen ON seen.sighting_no = link.sighting_no AND seen.stop_id = visit.stop_id
WHERE (status = 'clean' OR status = 'flagged' AND fault = 'times_run_backwards')
  AND role = 'between' AND actual_departure_unix NOT NULL;
