-- Riders' waits and the gaps between buses: in all, and at each stop or on each route. A wait is sum(h * h) / 2 sum(h) over the gaps h.
WITH {stops/gaps},
by_key AS MATERIALIZED (
    SELECT * FROM gap_sums WHERE :longest_mean_gap_s IS NULL OR scheduled_sum <= :longest_mean_gap_s * scheduled_gaps
),
with_total AS (
    SELECT false AS is_total, * FROM by_key
    UNION ALL
    SELECT true, 'all', sum(due_count), sum(seen_count), sum(cancelled_count), sum(scheduled_sum), sum(scheduled_squares),
           sum(actual_sum), sum(actual_squares), sum(sure_sum), sum(sure_squares), 0, sum(scheduled_gaps), sum(gap_count),
           sum(unsure_gap_count), sum(bunched_count), sum(long_gap_count), sum(judged_gaps), sum(regular_gaps)
    FROM by_key HAVING count(*) > 0
),
waits AS (
    SELECT *, 500 * scheduled_squares / scheduled_sum AS scheduled_ms,
           -- With over one bus in five unmeasured, the gaps say more of the trackers than of the buses.
           iif(5 * seen_count >= 4 * (due_count - cancelled_count), 500 * actual_squares / actual_sum, NULL) AS actual_ms
    FROM with_total
)
SELECT iif(is_total, :part, :part || ' by stop or route') AS part, is_total, key, due_count, seen_count, cancelled_count,
       1000 * orders / due_count AS mean_order, {rounded(scheduled_sum, scheduled_gaps)} AS scheduled_gap_s,
       (scheduled_ms + 50) / 100 / 10.0 AS scheduled_wait_s, (actual_ms + 50) / 100 / 10.0 AS actual_wait_s,
       {rounded(actual_ms - scheduled_ms, 100)} / 10.0 AS excess_wait_s,
       iif(actual_ms NOT NULL, (500 * sure_squares / sure_sum + 50) / 100 / 10.0, NULL) AS sure_wait_s,
       coalesce(gap_count, 0) AS gap_count, coalesce(unsure_gap_count, 0) AS unsure_gap_count, coalesce(bunched_count, 0) AS bunched_count,
       coalesce(long_gap_count, 0) AS long_gap_count, {percent(regular_gaps, judged_gaps)} AS regular_pct
FROM waits
ORDER BY is_total DESC, key;
