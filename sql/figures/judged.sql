-- Each group's rows by status, its late share and its verdict.
{if has_strays: {strays},
-- A stray counts for each group that could hold it and does not already.
anywhere AS (
    SELECT sum(may_be_late * is_outside) AS outside_late, sum(may_be_on_time * is_outside) AS outside_on_time,
           sum(may_be_late * (key IS NULL)) AS keyless_late, sum(may_be_on_time * (key IS NULL)) AS keyless_on_time
    FROM strays
),}
{if derived: {archive/close_calls},}
{figures/sound_arrivals},
-- Flagged trips that cannot have been on time.
late_though_flagged AS MATERIALIZED (
    SELECT {keys}, count(*) AS seen_late
    FROM (SELECT 1 WHERE EXISTS (SELECT 1 FROM tallied WHERE status = 'flagged' AND late_count > 0)) CROSS JOIN sound_arrivals
    WHERE arrived_late GROUP BY key, key_2, key_3
),
by_status AS (
    SELECT key, key_2, key_3, sum(row_count) AS rows_read,
           sum(row_count * (status = 'clean')) AS clean_count,
           sum(row_count * (status = 'flagged')) AS flagged_count,
           sum(row_count * (status = 'duplicate')) AS duplicate_count,
           sum(row_count * (status = 'cancelled')) AS cancelled,
           sum(row_count * (status = 'not_in_service')) AS not_in_service_count,
           sum(row_count * (status = 'superseded')) AS superseded_count,
           sum(late_count * (status = 'clean')) AS late_count,
           sum(trip_count * (status = 'flagged')) AS flagged_trips
           {if departures: , sum(far_early_count * (status = 'clean')) AS far_early_count}
    FROM tallied
    GROUP BY key, key_2, key_3
),
with_doubts AS (
    SELECT by_status.*, flagged_trips AS unmeasured_count, coalesce(seen_late, 0) AS seen_late,
           {if has_strays: coalesce(keyless_late, 0) + coalesce(may_be_late, 0) AS strays_late,
           coalesce(keyless_on_time, 0) + coalesce(may_be_on_time, 0) AS strays_on_time,}
           {unless has_strays: 0 AS strays_late, 0 AS strays_on_time,}
           {if derived: coalesce(close_on_time, 0) AS close_on_time, coalesce(close_late, 0) AS close_late}
           {unless derived: 0 AS close_on_time, 0 AS close_late}
    FROM {if has_strays: anywhere CROSS JOIN} by_status {if has_strays: LEFT JOIN strays ON strays.key = by_status.key AND is_outside}
    LEFT JOIN late_though_flagged AS late ON late.key IS by_status.key AND late.key_2 IS by_status.key_2 AND late.key_3 IS by_status.key_3
    {if derived: LEFT JOIN close_calls ON close_calls.key IS by_status.key AND close_calls.key_2 IS by_status.key_2
                                     AND close_calls.key_3 IS by_status.key_3}
),
-- What --cancelled and --unmeasured make of the trips that have no usable arrival.
treated AS (
    SELECT with_doubts.*,
           cancelled * (cancelled_are = 'against') + unmeasured_count * (unmeasured_are = 'against') AS against,
           cancelled * (cancelled_are = 'doubtful') + unmeasured_count * (unmeasured_are = 'doubtful')
               + strays_late * (unmeasured_are <> 'apart') AS may_be_late,
           seen_late * (unmeasured_are = 'doubtful') AS surely_late,
           (unmeasured_count - seen_late) * (unmeasured_are = 'doubtful')
               + strays_on_time * (unmeasured_are <> 'apart') AS may_be_on_time,
           clean_count - late_count AS on_time
    FROM policy CROSS JOIN with_doubts
),
judged AS (
    SELECT treated.*, knows_cancellations, target_basis_points, min_trips,
           {percent(late_count, clean_count)} AS late_pct,
           {percent(on_time, clean_count)} AS on_time_pct,
           10000 * on_time >= target_basis_points * (clean_count + against) AS is_within_target,
           CASE WHEN clean_count < min_trips THEN 'too_few_trips'
                WHEN 10000 * on_time >= target_basis_points * clean_count THEN 'met_target'
                ELSE 'missed_target' END AS measured_verdict,
           CASE WHEN clean_count + against < min_trips THEN 'too_few_trips'
                WHEN 10000 * (on_time - close_on_time) >= target_basis_points * (clean_count + against + may_be_late) THEN 'met_target'
                WHEN 10000 * (on_time + close_late + may_be_on_time) >= target_basis_points * (clean_count + against + surely_late + may_be_on_time)
                    THEN 'undetermined'
                ELSE 'missed_target' END AS verdict
    FROM policy CROSS JOIN treated
)
