-- Each group's rows by status, its late share and its verdict.
-- Shares are rounded to one decimal, half away from zero, in integers: n / d is (20n + d) / 2d tenths.
by_status AS (
    SELECT is_total, key, key_2, key_3, sum(row_count) AS rows_read,
           sum(row_count * (status = 'clean')) AS clean_count,
           sum(row_count * (status = 'flagged')) AS flagged_count,
           sum(row_count * (status = 'duplicate')) AS duplicate_count,
           sum(row_count * (status = 'cancelled')) AS cancelled,
           sum(row_count * (status = 'not_in_service')) AS not_in_service_count,
           sum(row_count * (status = 'superseded')) AS superseded_count,
           sum(late_count * (status = 'clean')) AS late_count,
           sum(trip_count * (status = 'flagged')) AS doubtful
    FROM tallied
    GROUP BY key, key_2, key_3, is_total
),
judged AS (
    SELECT by_status.*, knows_cancellations,
           (2000 * late_count + clean_count) / (2 * clean_count) / 10.0 AS late_pct,
           10000 * (clean_count - late_count) >= target_basis_points * clean_count AS is_within_target,
           CASE WHEN clean_count < min_trips THEN 'too_few_trips'
                WHEN 10000 * (clean_count - late_count) >= target_basis_points * (clean_count + doubtful + cancelled)
                    THEN 'met_target'
                WHEN 10000 * (clean_count - late_count + doubtful) >= target_basis_points * (clean_count + doubtful)
                    THEN 'undetermined'
                ELSE 'missed_target' END AS verdict
    FROM policy CROSS JOIN by_status
)
