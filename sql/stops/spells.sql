-- The first and last row of each spell of service. One ends with the day, or where no bus is due for over 90 minutes.
CREATE TEMP TABLE spells AS
SELECT own.rowid AS first_no, lead(own.rowid - 1, 1, (SELECT max(rowid) FROM due)) OVER (ORDER BY own.rowid) AS last_no,
       min(own.rowid) OVER (PARTITION BY own.key) AS key_no
FROM due AS own LEFT JOIN due AS before ON before.rowid = own.rowid - 1
WHERE (before.place, before.service_date, before.route_id, before.key) IS NOT (own.place, own.service_date, own.route_id, own.key)
   OR own.due_unix - before.due_unix > 5400;
