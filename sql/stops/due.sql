-- The visits at which riders wait, in the order in which they were due at each place on each day.
-- Here and in later steps, the row before is the one whose rowid is one less. SQLite finds it in half the time of lag().
CREATE TEMP TABLE due AS
WITH {awaited}
SELECT place, service_date, route_id, key, due_unix, visit_id, stop_order, status, owns_absent,
       -- A bus that was not measured stands at the time that it was due.
       iif(status = 'clean', passed_unix, due_unix) AS at_unix
-- The limit keeps SQLite from working a column out again wherever it is named.
FROM (SELECT * FROM awaited LIMIT -1 OFFSET 0)
WHERE due_unix NOT NULL AND stop_id NOT NULL
ORDER BY place, service_date, route_id, key, due_unix, visit_id;
