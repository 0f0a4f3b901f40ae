-- The gaps between the visits in `awaited` and `awaited_in_vain`, as timetabled and as they were, summed for each key.
due AS (
    SELECT key, route_id, place, service_date, visit_id, stop_order, status, due_unix, owns_absent,
           iif(status = 'clean', passed_unix, due_unix) AS at_unix,
           due_unix - lag(due_unix) OVER (PARTITION BY key, route_id, place, service_date ORDER BY due_unix, visit_id) AS gap_s
    -- The limit keeps SQLite from working a column out again wherever it is named.
    FROM (SELECT * FROM awaited LIMIT -1 OFFSET 0)
    WHERE due_unix NOT NULL AND stop_id NOT NULL
),
-- A spell of service ends with the day, or where no bus is due for over 90 minutes.
listed AS MATERIALIZED (
    SELECT *, sum(coalesce(gap_s > 5400, true)) OVER (ORDER BY key, route_id, place, service_date, due_unix, visit_id ROWS UNBOUNDED PRECEDING) AS spell
    FROM due
),
bounds AS MATERIALIZED (
    SELECT key, spell, route_id, place, service_date, owns_absent, min(stop_order) AS stop_order,
           min(due_unix) AS first_due, max(due_unix) AS last_due, (max(due_unix) - min(due_unix)) / (count(*) - 1) AS usual_s,
           min(due_unix) FILTER (WHERE status <> 'skipped') AS first_run_due, max(due_unix) FILTER (WHERE status <> 'skipped') AS last_run_due,
           min(at_unix) FILTER (WHERE status <> 'skipped') AS first_at, max(at_unix) FILTER (WHERE status <> 'skipped') AS last_at,
           min(due_unix) FILTER (WHERE status = 'clean') AS first_seen_due, max(due_unix) FILTER (WHERE status = 'clean') AS last_seen_due,
           min(at_unix) FILTER (WHERE status = 'clean') AS first_seen, max(at_unix) FILTER (WHERE status = 'clean') AS last_seen
    FROM listed GROUP BY spell
),
-- A timetabled bus that the export lacks is an unmeasured one, if it was due during a spell.
lacking AS MATERIALIZED (
    SELECT spell, 0 AS visit_id, stop_order, 'unmeasured' AS status, due_unix, due_unix AS at_unix
    FROM bounds JOIN awaited_in_vain USING (route_id, service_date)
    WHERE owns_absent AND place = json_array(direction, stop_id, call_no) AND due_unix BETWEEN first_due AND last_due
),
-- Only in its spell are the timetable's gaps other than those listed.
spells AS (
    SELECT spell, visit_id, stop_order, status, at_unix, iif(gap_s > 5400, NULL, gap_s) AS scheduled_s
    FROM listed WHERE spell NOT IN (SELECT spell FROM lacking)
    UNION ALL
    SELECT spell, visit_id, stop_order, status, at_unix, due_unix - lag(due_unix) OVER (PARTITION BY spell ORDER BY due_unix, visit_id)
    FROM (SELECT spell, visit_id, stop_order, status, due_unix, at_unix FROM listed WHERE spell IN (SELECT spell FROM lacking)
          UNION ALL SELECT * FROM lacking)
),
spell_ends AS NOT MATERIALIZED (
    SELECT *, iif(is_end, last_due + usual_s, first_due - usual_s) AS at_unix
    FROM bounds CROSS JOIN (SELECT true AS is_end UNION ALL SELECT false)
    WHERE usual_s > 0
),
-- A cancelled first or last bus leaves a gap too: it runs to where one more bus would have been due. The timetable's gaps
-- reach as far, so that both waits are over the same span.
edges AS (
    SELECT spell, at_unix, usual_s FROM spell_ends WHERE {stops/is_open(first_run_due, last_run_due, first_at, last_at)}
),
-- A bus that was not measured stands at the time that it was due. One that was cancelled leaves a real gap.
-- A gap is sure if no unmeasured bus stands in it. One that stands with a measured bus counts as just before it.
gaps AS (
    SELECT spell, stop_order, status, is_bus, scheduled_s, iif(status = 'clean', at_unix - last_seen, NULL) AS actual_s,
           iif(status = 'clean', coalesce(last_unseen, last_seen) <= last_seen, NULL) AS is_sure
    FROM (SELECT *, max(at_unix) FILTER (WHERE status = 'clean') OVER earlier AS last_seen,
                 max(at_unix) FILTER (WHERE status NOT IN ('clean', 'skipped')) OVER earlier AS last_unseen
          FROM (SELECT *, true AS is_bus FROM spells UNION ALL SELECT spell, 0, 0, 'clean', at_unix, usual_s, false FROM edges)
          WINDOW earlier AS (PARTITION BY spell ORDER BY at_unix, status = 'clean', visit_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
),
-- All the sums come of one reading, because SQLite copies a step for each use, and limits the copies.
gap_sums AS (
    SELECT key, sum(is_bus) AS due_count, sum(is_bus AND status = 'clean') AS seen_count, sum(status = 'skipped') AS cancelled_count,
           sum(stop_order) AS orders, count(scheduled_s) AS scheduled_gaps, sum(scheduled_s) AS scheduled_sum,
           sum(scheduled_s * scheduled_s) AS scheduled_squares,
           count(actual_s) AS gap_count, sum(actual_s) AS actual_sum, sum(actual_s * actual_s) AS actual_squares,
           sum(NOT is_sure) AS unsure_gap_count, sum(actual_s * is_sure) AS sure_sum, sum(actual_s * actual_s * is_sure) AS sure_squares,
           sum(4 * actual_s < scheduled_s) AS bunched_count, sum(is_sure AND actual_s >= 2 * scheduled_s AND scheduled_s > 0) AS long_gap_count,
           sum(is_sure AND scheduled_s NOT NULL) AS judged_gaps, sum(is_sure AND 2 * abs(actual_s - scheduled_s) <= scheduled_s) AS regular_gaps
    FROM gaps CROSS JOIN (SELECT spell, key FROM bounds) USING (spell)
    GROUP BY key
)
