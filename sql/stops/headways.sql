-- Riders' waits and the gaps between buses: in all, and at each stop or on each route. A wait is sum(h * h) / 2 sum(h) over the gaps h.
WITH {scoped},
{visited},
due AS (
    SELECT iif(:route_id IS NULL, route_id, place) AS key, route_id, place, service_date, visit_id, stop_order, status, due_unix,
           iif(status = 'clean', passed_unix, due_unix) AS at_unix,
           due_unix - lag(due_unix) OVER (PARTITION BY route_id, place, service_date ORDER BY due_unix, visit_id) AS gap_s
    FROM chosen
    -- Nobody waits at the last stop.
    WHERE due_unix NOT NULL AND stop_id NOT NULL AND (position <> 'end' OR :stops NOT NULL)
),
-- A spell of service ends with the day, or where no bus is due for over 90 minutes.
spells AS MATERIALIZED (
    SELECT key, visit_id, stop_order, status, at_unix, iif(gap_s <= 5400, gap_s, NULL) AS scheduled_s,
           sum(coalesce(gap_s > 5400, true)) OVER (ORDER BY route_id, place, service_date, due_unix, visit_id ROWS UNBOUNDED PRECEDING) AS spell
    FROM due
),
-- A bus that was not measured stands at the time that it was due. One that was cancelled leaves a real gap.
passing AS (
    SELECT *, sum(status <> 'clean') OVER (ORDER BY spell, at_unix, visit_id ROWS UNBOUNDED PRECEDING) AS unseen_so_far
    FROM spells
    WHERE status <> 'skipped'
),
gaps AS (
    SELECT key, scheduled_s, at_unix - lag(at_unix) OVER seen AS actual_s, unseen_so_far = lag(unseen_so_far) OVER seen AS is_sure
    FROM passing
    WHERE status = 'clean'
    WINDOW seen AS (PARTITION BY spell ORDER BY at_unix, visit_id)
),
by_key AS MATERIALIZED (
    SELECT * FROM (
        SELECT key, count(*) AS due_count, sum(status = 'clean') AS seen_count, sum(status = 'skipped') AS cancelled_count,
               sum(stop_order) AS orders, count(scheduled_s) AS scheduled_gaps, sum(scheduled_s) AS scheduled_sum,
               sum(scheduled_s * scheduled_s) AS scheduled_squares
        FROM spells GROUP BY key
    ) LEFT JOIN (
        SELECT key, count(actual_s) AS gap_count, sum(actual_s) AS actual_sum, sum(actual_s * actual_s) AS actual_squares,
               sum(NOT is_sure) AS unsure_gap_count, sum(actual_s * is_sure) AS sure_sum, sum(actual_s * actual_s * is_sure) AS sure_squares,
               sum(4 * actual_s < scheduled_s) AS bunched_count, sum(is_sure AND actual_s >= 2 * scheduled_s AND scheduled_s > 0) AS long_gap_count,
               sum(is_sure AND scheduled_s NOT NULL) AS judged_gaps, sum(is_sure AND 2 * abs(actual_s - scheduled_s) <= scheduled_s) AS regular_gaps
        FROM gaps GROUP BY key
    ) USING (key)
    WHERE :longest_mean_gap_s IS NULL OR scheduled_sum <= :longest_mean_gap_s * scheduled_gaps
),
with_total AS (
    SELECT false AS is_total, * FROM by_key
    UNION ALL
    SELECT true, 'all', sum(due_count), sum(seen_count), sum(cancelled_count), 0, sum(scheduled_gaps), sum(scheduled_sum), sum(scheduled_squares),
           sum(gap_count), sum(actual_sum), sum(actual_squares), sum(unsure_gap_count), sum(sure_sum), sum(sure_squares),
           sum(bunched_count), sum(long_gap_count), sum(judged_gaps), sum(regular_gaps)
    FROM by_key HAVING count(*) > 0
),
waits AS (
    SELECT *, 500 * scheduled_squares / scheduled_sum AS scheduled_ms,
           -- With over one bus in five unmeasured, the gaps say more of the trackers than of the buses.
           iif(5 * seen_count >= 4 * (due_count - cancelled_count), 500 * actual_squares / actual_sum, NULL) AS actual_ms
    FROM with_total
)
SELECT iif(is_total, :part, :part || ' by stop or route') AS part, is_total, key, due_count, seen_count, cancelled_count,
       1000 * orders / due_count AS mean_order, (2 * scheduled_sum + scheduled_gaps) / (2 * scheduled_gaps) AS scheduled_gap_s,
       (scheduled_ms + 50) / 100 / 10.0 AS scheduled_wait_s, (actual_ms + 50) / 100 / 10.0 AS actual_wait_s,
       sign(actual_ms - scheduled_ms) * ((abs(actual_ms - scheduled_ms) + 50) / 100) / 10.0 AS excess_wait_s,
       iif(actual_ms NOT NULL, (500 * sure_squares / sure_sum + 50) / 100 / 10.0, NULL) AS sure_wait_s,
       coalesce(gap_count, 0) AS gap_count, coalesce(unsure_gap_count, 0) AS unsure_gap_count, coalesce(bunched_count, 0) AS bunched_count,
       coalesce(long_gap_count, 0) AS long_gap_count, (2000 * regular_gaps + judged_gaps) / (2 * judged_gaps) / 10.0 AS regular_pct
FROM waits
ORDER BY is_total DESC, key;
