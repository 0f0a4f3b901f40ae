-- How many more of each day's clean trips would be late on the old timetable. :changes is a JSON list of
-- departures: each one's minute, its old run time if it had but one, and else the seconds that it has gained.
WITH {scoped},
changes AS MATERIALIZED (
    SELECT value ->> 0 AS minute, value ->> 1 AS old_run_s, value ->> 2 AS gained_s FROM json_each(:changes)
)
SELECT 'days on the old timetable' AS part, service_date AS key,
       sum((arrival_delay_s + coalesce(scheduled_run_s - old_run_s, gained_s) >= late_from_s) - arrived_late)
           AS more_late_count
FROM policy CROSS JOIN scoped CROSS JOIN changes ON minute = local_minute
WHERE status = 'clean' AND scheduled_run_s NOT NULL
GROUP BY service_date;
