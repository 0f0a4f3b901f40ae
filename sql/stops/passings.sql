-- Each spell's buses in the order in which they came, each with the timetable's gap before it. Cancelled ones come last.
CREATE TEMP TABLE passings AS
WITH {stops/absent},
{awaited_in_vain},
{stops/spell_ends},
-- A timetabled bus that the export lacks is an unmeasured one, if it was due during a spell.
lacking AS MATERIALIZED (
    SELECT spell, key_no, 0 AS visit_id, stop_order, 'unmeasured' AS status, due_unix, due_unix AS at_unix
    FROM bounds JOIN awaited_in_vain USING (route_id, service_date)
    WHERE owns_absent AND place = json_array(direction, stop_id, call_no) AND due_unix BETWEEN first_due AND last_due
),
listed AS NOT MATERIALIZED (
    SELECT spell, key_no, own.visit_id, own.stop_order, own.status, own.due_unix, own.at_unix, own.due_unix - before.due_unix AS gap_s
    FROM bounds CROSS JOIN due AS own ON own.rowid BETWEEN spell AND last_no
    LEFT JOIN due AS before ON before.rowid = own.rowid - 1 AND own.rowid > spell
),
buses AS (
    SELECT spell, key_no, visit_id, stop_order, status, at_unix, gap_s AS scheduled_s, true AS is_bus
    FROM listed WHERE spell NOT IN (SELECT spell FROM lacking)
    UNION ALL
    -- Only in the spell of such a bus are the timetable's gaps other than those listed.
    SELECT spell, key_no, visit_id, stop_order, status, at_unix, due_unix - lag(due_unix) OVER (PARTITION BY spell ORDER BY due_unix, visit_id), true
    FROM (SELECT spell, key_no, visit_id, stop_order, status, due_unix, at_unix FROM listed WHERE spell IN (SELECT spell FROM lacking)
          UNION ALL SELECT * FROM lacking)
    UNION ALL
    -- A cancelled first or last bus leaves a gap too: it runs to where one more bus would have been due. The timetable's gaps
    -- reach as far, so that both waits are over the same span.
    SELECT spell, key_no, 0, 0, 'clean', at_unix, usual_s, false
    FROM spell_ends WHERE {stops/is_open(first_run_due, last_run_due, first_at, last_at)}
)
SELECT spell, key_no, stop_order, status, at_unix, scheduled_s, is_bus
FROM buses
-- An unmeasured bus that stands with a measured one counts as just before it.
ORDER BY spell, iif(status = 'skipped', 1 << 62, 2 * at_unix + (status = 'clean')), visit_id;
