-- The gaps between the buses of `passings`, as timetabled and as they were, summed for each key.
-- A cancelled bus leaves a real gap. A gap is sure if no unmeasured bus stands in it.
gaps AS (
    SELECT own.key_no, own.stop_order, own.status, own.is_bus, own.scheduled_s,
           iif(own.status = 'clean', before.status = 'clean', NULL) AS is_sure,
           CASE WHEN own.status <> 'clean' THEN NULL
                WHEN before.status = 'clean' THEN own.at_unix - before.at_unix
                ELSE (SELECT iif(spell = own.spell, own.at_unix - at_unix, NULL) FROM passings
                      WHERE rowid < own.rowid AND (status = 'clean' OR spell <> own.spell) ORDER BY rowid DESC LIMIT 1) END AS actual_s
    FROM passings AS own LEFT JOIN passings AS before ON before.rowid = own.rowid - 1 AND before.spell = own.spell
    LIMIT -1 OFFSET 0
),
gap_sums AS (
    SELECT (SELECT key FROM due WHERE rowid = key_no) AS key,
           sum(is_bus) AS due_count, sum(is_bus AND status = 'clean') AS seen_count, sum(status = 'skipped') AS cancelled_count,
           sum(scheduled_s) AS scheduled_sum, sum(scheduled_s * scheduled_s) AS scheduled_squares,
           sum(actual_s) AS actual_sum, sum(actual_s * actual_s) AS actual_squares,
           sum(actual_s * is_sure) AS sure_sum, sum(actual_s * actual_s * is_sure) AS sure_squares
           {if regularity: , sum(stop_order) AS orders, count(scheduled_s) AS scheduled_gaps, count(actual_s) AS gap_count,
           sum(iif(actual_s IS NULL, NULL, NOT is_sure)) AS unsure_gap_count,
           sum(4 * actual_s < scheduled_s) AS bunched_count, sum(is_sure AND actual_s >= 2 * scheduled_s AND scheduled_s > 0) AS long_gap_count,
           sum(is_sure AND scheduled_s NOT NULL) AS judged_gaps, sum(is_sure AND 2 * abs(actual_s - scheduled_s) <= scheduled_s) AS regular_gaps}
    FROM gaps
    GROUP BY key_no
)
