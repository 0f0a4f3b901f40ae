-- Compares each row's arrival delay with its two times. A departure delay is not stored: SQLite works it out.
-- Run it in the pack's folder:  sqlite3 -readonly trips.db < checks/delays.sql
.bail on
.headers off
.mode list
CREATE TEMP TABLE differing AS
SELECT row_id, trip_id, arrival_delay_s, actual_arrival_unix - scheduled_arrival_unix AS between_times_s
FROM trips
WHERE arrival_delay_s IS NOT actual_arrival_unix - scheduled_arrival_unix;

SELECT printf('DIFFERS: row %d, trip %s, has a delay of %s s, and its times are %s s apart',
              row_id, json_quote(trip_id), quote(arrival_delay_s), quote(between_times_s))
FROM differing;
SELECT printf('%d delays compared, %d differ', (SELECT count(*) FROM trips), (SELECT count(*) FROM differing));

-- Ends the shell with an error if any does.
CREATE TEMP TABLE outcome (differing CONSTRAINT every_delay_agrees CHECK (differing = 0));
INSERT INTO outcome SELECT count(*) FROM differing;
