-- When each spell's buses were first and last due, and when those that ran and those that were measured came.
CREATE TEMP TABLE bounds AS
WITH reached AS (
    SELECT first_no AS spell, last_no, key_no, min(stop_order) AS stop_order,
           min(due_unix) FILTER (WHERE status <> 'skipped') AS first_run_due, max(due_unix) FILTER (WHERE status <> 'skipped') AS last_run_due,
           min(at_unix) FILTER (WHERE status <> 'skipped') AS first_at, max(at_unix) FILTER (WHERE status <> 'skipped') AS last_at,
           min(due_unix) FILTER (WHERE status = 'clean') AS first_seen_due, max(due_unix) FILTER (WHERE status = 'clean') AS last_seen_due,
           min(at_unix) FILTER (WHERE status = 'clean') AS first_seen, max(at_unix) FILTER (WHERE status = 'clean') AS last_seen
    FROM spells CROSS JOIN due ON due.rowid BETWEEN first_no AND last_no
    GROUP BY spells.rowid
)
SELECT reached.*, head.key, head.route_id, head.place, head.service_date, head.owns_absent,
       head.due_unix AS first_due, tail.due_unix AS last_due, (tail.due_unix - head.due_unix) / (last_no - spell) AS usual_s
FROM reached CROSS JOIN due AS head ON head.rowid = spell CROSS JOIN due AS tail ON tail.rowid = last_no;
