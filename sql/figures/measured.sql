-- Rows by key and status, and over all keys, with the percentiles of delays, and departures and seats.
by_key AS MATERIALIZED (
    SELECT key, key_2, status, conflict_group, count(*) AS row_count,
           CASE WHEN conflict_group NOT NULL
                THEN conflict_group || ' ' || quote(local_minute) || ' ' || quote(scheduled_run_s) END AS contested_trip,
           count(*) FILTER (WHERE arrived_late) AS late_count, count(arrival_delay_s) AS arrived_count,
           count(*) FILTER (WHERE NOT arrived_late AND arrival_delay_s >= (SELECT threshold_s - 120 FROM policy)) AS near_miss_count,
           max(arrival_delay_s) AS max_delay_s, group_concat(arrival_delay_s) AS delays,
           sum(departure_delay_s < -60) AS early_count, sum(departure_delay_s <= -300) AS far_early_count,
           -sum(departure_delay_s) FILTER (WHERE departure_delay_s < -60) AS early_s, -min(departure_delay_s) AS earliest_s,
           sum(booked_seats * arrived_late) AS late_seats, sum(booked_seats * arrival_delay_s * arrived_late) AS late_seat_s,
           sum(booked_seats) FILTER (WHERE capacity > 0) AS load_seats,
           sum(capacity) FILTER (WHERE booked_seats NOT NULL) AS load_capacity
    FROM scoped
    GROUP BY {each_key} status, contested_trip
),
summed AS MATERIALIZED (
    SELECT is_total, iif(is_total, 'all', key) AS key, iif(is_total, NULL, key_2) AS key_2, NULL AS key_3, status,
           sum(row_count) AS row_count, sum(late_count) AS late_count,
           -- As in counted.sql.
           sum(row_count * (conflict_group IS NULL)) + count(DISTINCT contested_trip) AS trip_count,
           sum(arrived_count) AS arrived_count, sum(near_miss_count) AS near_miss_count, max(max_delay_s) AS max_delay_s,
           sum(early_count) AS early_count, sum(far_early_count) AS far_early_count, sum(early_s) AS early_s,
           max(earliest_s) AS earliest_s, sum(late_seats) AS late_seats, sum(late_seat_s) AS late_seat_s,
           sum(load_seats) AS load_seats, sum(load_capacity) AS load_capacity,
           '[' || group_concat(delays) FILTER (WHERE status = 'clean') || ']' AS delays
    FROM by_key CROSS JOIN (SELECT true AS is_total UNION ALL SELECT false WHERE :is_keyed)
    GROUP BY 1, 2, 3, status
),
-- A percentile lies so many tenths of the way from the first delay to the last, between two of them, as a spreadsheet's
-- PERCENTILE.INC has it. Of 8 delays numbered from 0, the 90th is at 6.3: 7 tenths of number 6 and 3 of number 7.
ordered AS MATERIALIZED (
    SELECT *, (SELECT json_group_array(value) FROM (SELECT value FROM json_each(delays) ORDER BY value)) AS in_order,
           5 * (row_count - 1) AS median_at, 9 * (row_count - 1) AS p90_at
    FROM summed
),
tallied AS MATERIALIZED (
    SELECT is_total, key, key_2, key_3, status, row_count, late_count, trip_count, arrived_count, near_miss_count,
           max_delay_s, early_count, far_early_count, early_s, earliest_s, late_seats, late_seat_s, load_seats, load_capacity,
           (10 - median_at % 10) * (in_order ->> (median_at / 10)) + median_at % 10 * (in_order ->> ((median_at + 9) / 10)) AS median_ds,
           (10 - p90_at % 10) * (in_order ->> (p90_at / 10)) + p90_at % 10 * (in_order ->> ((p90_at + 9) / 10)) AS p90_ds
    FROM ordered
)
