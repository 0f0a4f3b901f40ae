-- Each chosen visit with the one before it in its trip, and the times that each such step takes.
steps AS MATERIALIZED (
    SELECT json_array(direction, before.stop_id, before.call_no, here.stop_id, here.call_no) AS key, service_date,
           here.status = 'clean' AND before.status = 'clean' AS is_measured,
           coalesce(due_in, due_out) - coalesce(before.scheduled_departure_unix, before.scheduled_arrival_unix) AS scheduled_s,
           coalesce(came_in, went_out) - coalesce(before.actual_departure_unix, before.actual_arrival_unix) AS actual_s,
           here.delay_s - before.delay_s AS lost_s,
           iif(here.status = 'clean' AND here.position = 'middle', went_out - came_in, NULL) AS dwell_s
    FROM chosen AS here CROSS JOIN stop_visits AS before ON before.visit_id = (
        SELECT visit_id FROM stop_visits
        WHERE visit_id BETWEEN here.row_id * 10000000 AND here.visit_id - 1
          AND NOT is_repeat AND (NOT :timepoints_only OR is_timepoint)
        ORDER BY visit_id DESC LIMIT 1)
    WHERE here.stop_id NOT NULL AND before.stop_id NOT NULL
),
-- A bus that reaches a stop before it has left the last was mistimed at one of them.
timed AS NOT MATERIALIZED (SELECT * FROM steps WHERE is_measured AND actual_s >= 0),
samples AS MATERIALIZED (
    SELECT 'scheduled' AS kind, key, scheduled_s AS seconds, count(*) AS visits FROM steps GROUP BY 2, 3
    UNION ALL SELECT 'actual', key, actual_s, count(*) FROM timed GROUP BY 2, 3
    UNION ALL SELECT 'dwell', key, dwell_s, count(*) FROM steps GROUP BY 2, 3
    UNION ALL SELECT 'dwell', 'all', dwell_s, count(*) FROM steps GROUP BY 3
),
{stops/quantiles},
daily_losses AS (SELECT key, service_date, sum(lost_s) AS lost_s, count(*) AS trips FROM timed GROUP BY 1, 2)
