-- How many more of each day's clean trips would be late on the old run times, and on the old arrival times.
-- :changes is a JSON list of departures: each one's minute and run time, and the seconds by which it became longer
-- and later. A trip stayed if it left nearer to its old time than to its new one.
WITH {scoped},
changes AS MATERIALIZED (
    SELECT value ->> 0 AS minute, value ->> 1 AS run_s, value ->> 2 AS longer_s, value ->> 3 AS later_s
    FROM json_each(:changes)
)
SELECT 'days on the old timetable' AS part, service_date AS key,
       sum((arrival_delay_s + longer_s >= late_from_s) - arrived_late) AS more_late_resized,
       sum((arrival_delay_s + longer_s + later_s >= late_from_s) - arrived_late) AS more_late_slid,
       count(*) FILTER (WHERE later_s <> 0 AND departure_delay_s NOT NULL) AS moved_count,
       count(*) FILTER (WHERE abs(later_s) >= 180 AND abs(departure_delay_s + later_s) < abs(departure_delay_s))
           AS stayed_count
FROM policy CROSS JOIN scoped CROSS JOIN changes ON minute = local_minute AND run_s = scheduled_run_s
WHERE status = 'clean'
GROUP BY service_date;
