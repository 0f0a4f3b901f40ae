-- The signs that are strong enough to raise a doubt. docs/verdicts.md gives each rule in words.
WITH {scoped},
{tallied},
seen (key, sign, suspect_count, trip_count, size_s) AS (
    SELECT key, 'on_the_dot', on_the_dot, trip_count, 0 FROM tallied
    WHERE on_the_dot >= 10 AND on_the_dot >= 5 * (beside_the_dot + 1)
    UNION ALL
    SELECT key, 'just_under', in_last_minute, trip_count, 60 FROM tallied
    WHERE in_last_minute >= 8 AND in_last_minute >= 3 * (beside_last_minute + 1)
    UNION ALL
    SELECT key, 'just_under', in_last_two, trip_count, 120 FROM tallied
    WHERE in_last_two >= 12 AND in_last_two >= 3 * (beside_last_two + 1)
    UNION ALL
    SELECT key, 'same_delay', same_delay, trip_count, same_delay_s FROM tallied
    WHERE same_delay >= 10 AND same_delay_s <> 0
    UNION ALL
    SELECT key, 'far_early', far_early, trip_count, far_early_s / far_early FROM tallied
    WHERE far_early >= 5
    UNION ALL
    SELECT key, 'always_leaves_late', left_late, departures, left_total_s / departures FROM tallied
    WHERE left_late >= 10 AND 20 * left_late >= 19 * departures
    UNION ALL
    SELECT key, 'always_leaves_early', left_early, departures, left_total_s / departures FROM tallied
    WHERE left_early >= 10 AND 20 * left_early >= 19 * departures
    UNION ALL
    SELECT key, 'always_far_late', far_late, trip_count, 0 FROM tallied
    WHERE far_late >= 10 AND 20 * far_late >= 19 * trip_count
    UNION ALL
    SELECT key, 'too_fast', too_fast, trip_count, 0 FROM tallied
    WHERE too_fast >= 3
    UNION ALL
    SELECT key, 'stretched', saved, trip_count, 0 FROM tallied
    WHERE saved >= 5 AND 5 * saved >= 4 * stretched AND stretched_weekdays >= 3
    UNION ALL
    SELECT key, 'moved', moved, trip_count, 0 FROM tallied
    WHERE moved >= 5
    UNION ALL
    SELECT key, 'repeated', repeated, trip_count, 0 FROM tallied
    WHERE repeated >= 5
    UNION ALL
    SELECT key, 'at_midnight', at_midnight, trip_count, 0 FROM tallied
    WHERE at_midnight >= 2 AND 3 * at_midnight >= far_out
)
SELECT 'for the doubts' AS part, *
FROM seen
-- Under one trip in fifty is too few to matter.
WHERE 50 * suspect_count >= trip_count;
