-- Rows by key and status, and over all keys, with the percentiles of delays, and departures and seats.
by_delay AS MATERIALIZED (
    -- Counting each delay first leaves far fewer rows for what follows.
    SELECT key, key_2, status, arrival_delay_s AS delay_s, conflict_group, count(*) AS row_count,
           CASE WHEN conflict_group NOT NULL
                THEN conflict_group || ' ' || quote(local_minute) || ' ' || quote(scheduled_run_s) END AS contested_trip,
           sum(departure_delay_s < -60) AS early_count, sum(departure_delay_s <= -300) AS far_early_count,
           -sum(departure_delay_s) FILTER (WHERE departure_delay_s < -60) AS early_s,
           -min(departure_delay_s) AS earliest_s, sum(booked_seats) AS seats,
           sum(booked_seats) FILTER (WHERE capacity > 0) AS load_seats,
           sum(capacity) FILTER (WHERE booked_seats NOT NULL) AS load_capacity
    FROM scoped
    GROUP BY key, key_2, arrival_delay_s, status, contested_trip
),
with_total AS MATERIALIZED (
    SELECT false AS is_total, * FROM by_delay WHERE :is_keyed
    UNION ALL
    SELECT true, 'all', NULL, status, delay_s, conflict_group, sum(row_count), contested_trip,
           sum(early_count), sum(far_early_count), sum(early_s), max(earliest_s),
           sum(seats), sum(load_seats), sum(load_capacity)
    FROM by_delay
    GROUP BY delay_s, status, contested_trip
),
summed AS MATERIALIZED (
    SELECT is_total, key, key_2, status, sum(row_count) AS row_count,
           coalesce(sum(row_count) FILTER (WHERE delay_s >= late_from_s), 0) AS late_count,
           -- As in counted.sql.
           coalesce(sum(row_count) FILTER (WHERE conflict_group IS NULL), 0)
               + count(DISTINCT contested_trip) AS trip_count,
           coalesce(sum(row_count) FILTER (WHERE conflict_group IS NULL), 0)
               + count(DISTINCT conflict_group) AS id_count,
           sum(row_count) FILTER (WHERE delay_s NOT NULL) AS arrived_count,
           sum(row_count) FILTER (WHERE delay_s BETWEEN threshold_s - 120 AND late_from_s - 1) AS near_miss_count,
           max(delay_s) AS max_delay_s, sum(early_count) AS early_count,
           sum(far_early_count) AS far_early_count, sum(early_s) AS early_s, max(earliest_s) AS earliest_s,
           sum(seats * (delay_s >= late_from_s)) AS late_seats,
           sum(seats * delay_s * (delay_s >= late_from_s)) AS late_seat_s,
           sum(load_seats) AS load_seats, sum(load_capacity) AS load_capacity
    FROM policy CROSS JOIN with_total
    GROUP BY key, key_2, is_total, status
),
-- In order of delay, each clean trip takes up ten units. A percentile is the sum over the ten units that start
-- at its place, which gives tenths of a second and interpolates as a spreadsheet's PERCENTILE.INC does.
ordered AS (
    SELECT is_total, key, key_2, delay_s, 10 * row_count AS units,
           10 * sum(row_count) OVER (PARTITION BY key, key_2, is_total ORDER BY delay_s ROWS UNBOUNDED PRECEDING) AS through
    FROM with_total
    WHERE status = 'clean'
),
weighed AS (
    SELECT ordered.is_total, ordered.key, ordered.key_2, delay_s,
           max(0, min(through, 5 * row_count + 5) - max(through - units, 5 * row_count - 5)) AS in_median,
           max(0, min(through, 9 * row_count + 1) - max(through - units, 9 * row_count - 9)) AS in_p90
    FROM ordered CROSS JOIN summed
        ON summed.key IS ordered.key AND summed.key_2 IS ordered.key_2
        AND summed.is_total = ordered.is_total AND status = 'clean'
),
percentiles AS MATERIALIZED (
    SELECT is_total, key, key_2, sum(delay_s * in_median) AS median_ds, sum(delay_s * in_p90) AS p90_ds
    FROM weighed
    WHERE in_median + in_p90 > 0
    GROUP BY key, key_2, is_total
),
tallied AS MATERIALIZED (
    SELECT summed.*, NULL AS key_3, median_ds, p90_ds
    FROM summed LEFT JOIN percentiles
        ON percentiles.key IS summed.key AND percentiles.key_2 IS summed.key_2
        AND percentiles.is_total = summed.is_total AND status = 'clean'
)
