-- The signs that are strong enough to raise a doubt. docs/verdicts.md gives each rule in words.
WITH {scoped},
{figures/signs},
signs (sign, window_s) AS (
    VALUES ('on_the_dot', 0), ('just_under', 60), ('just_under', 120), ('same_delay', 0), ('far_early', 0),
           ('always_leaves_late', 0), ('always_leaves_early', 0), ('always_far_late', 0), ('too_fast', 0),
           ('stretched', 0), ('moved', 0), ('repeated', 0), ('at_midnight', 0)
)
SELECT 'for the doubts' AS part, key, sign,
       -- The trips that show the sign, or 0 where they are too few to mean anything.
       CASE sign
           WHEN 'on_the_dot' THEN on_the_dot * (on_the_dot >= 10 AND on_the_dot >= 5 * (beside_the_dot + 1))
           WHEN 'just_under' THEN iif(window_s = 60,
               in_last_minute * (in_last_minute >= 8 AND in_last_minute >= 3 * (beside_last_minute + 1)),
               in_last_two * (in_last_two >= 12 AND in_last_two >= 3 * (beside_last_two + 1)))
           WHEN 'far_early' THEN far_early * (far_early >= 5)
           WHEN 'always_leaves_late' THEN left_late * (left_late >= 10 AND 20 * left_late >= 19 * departures)
           WHEN 'always_leaves_early' THEN left_early * (left_early >= 10 AND 20 * left_early >= 19 * departures)
           WHEN 'always_far_late' THEN far_late * (far_late >= 10 AND 20 * far_late >= 19 * trip_count)
           WHEN 'too_fast' THEN too_fast * (too_fast >= 3)
           WHEN 'repeated' THEN repeated * (repeated >= 5)
           WHEN 'at_midnight' THEN at_midnight * (at_midnight >= 2 AND 3 * at_midnight >= far_out)
           -- For these, the most that could. A route that has some gets a closer look, by a query of its own.
           WHEN 'same_delay' THEN trip_count * (trip_count >= 10 AND 10 * max(odd_minutes, trip_count - odd_minutes) >= 9 * trip_count)
           WHEN 'stretched' THEN trip_count * (trip_count > 5 AND runs_differ_s >= 120)
           WHEN 'moved' THEN left_early * (left_early >= 5)
       END AS suspect_count,
       iif(sign LIKE 'always_leaves%', departures, trip_count) AS trip_count,
       CASE WHEN sign = 'far_early' THEN far_early_s / far_early
            WHEN sign LIKE 'always_leaves%' THEN left_total_s / departures
            ELSE window_s END AS size_s
FROM tallied CROSS JOIN signs
WHERE {matters(suspect_count, tallied.trip_count)};
