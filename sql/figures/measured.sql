-- Rows by key and status, with their delays, departures and seats.
tallied AS MATERIALIZED (
    SELECT key, key_2, key_3, status, count(*) AS row_count, count(*) FILTER (WHERE arrived_late) AS late_count,
           {figures/trip_count()} AS trip_count,
           count(arrival_delay_s) AS arrived_count, max(arrival_delay_s) AS max_delay_s,
           json_group_array(arrival_delay_s) AS delays,
           count(*) FILTER (WHERE NOT arrived_late AND arrival_delay_s >= (SELECT threshold_s - 120 FROM policy)) AS near_miss_count,
           min(departure_delay_s) AS earliest_s, {figures/left_far_early()} AS far_early_count,
           count(*) FILTER (WHERE departure_delay_s < -60) AS early_count,
           -sum(departure_delay_s) FILTER (WHERE departure_delay_s < -60) AS early_s,
           count(booked_seats) AS seated_count, sum(booked_seats) FILTER (WHERE arrived_late) AS late_seats,
           sum(booked_seats * arrival_delay_s) FILTER (WHERE arrived_late) AS late_seat_s,
           sum(booked_seats) FILTER (WHERE capacity > 0) AS load_seats,
           sum(capacity) FILTER (WHERE booked_seats NOT NULL) AS load_capacity
    FROM scoped WHERE {wanted}
    GROUP BY {each_key} status
)
