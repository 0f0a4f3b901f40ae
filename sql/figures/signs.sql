-- What each route's clean trips show of how their times were got. The key is the route.
tallied AS MATERIALIZED (
    SELECT key, count(*) AS trip_count, count(*) FILTER (WHERE arrival_delay_s = 0) AS on_the_dot,
           -- Where times are rounded, to one minute or to five, these delays are common too.
           max(count(*) FILTER (WHERE arrival_delay_s = -300), count(*) FILTER (WHERE arrival_delay_s = -60),
               count(*) FILTER (WHERE arrival_delay_s = 60), count(*) FILTER (WHERE arrival_delay_s = 300)) AS beside_the_dot,
           {figures/past(-60, -1)} AS in_last_minute,
           max({figures/past(-120, -61)}, {figures/past(0, 59)},
               {figures/past(240, 299)}) AS beside_last_minute,
           {figures/past(-120, -1)} AS in_last_two,
           max({figures/past(-240, -121)}, {figures/past(0, 119)},
               {figures/past(180, 299)}) AS beside_last_two,
           count(*) FILTER (WHERE abs(arrival_delay_s) >= 1800) AS far_out, count(*) FILTER (WHERE arrival_delay_s >= 3300) AS far_late,
           count(*) FILTER (WHERE {figures/is_far_early()}) AS far_early,
           sum(arrival_delay_s) FILTER (WHERE {figures/is_far_early()}) AS far_early_s,
           count(*) FILTER (WHERE scheduled_run_s >= 600
                              AND 4 * (scheduled_run_s + arrival_delay_s - coalesce(departure_delay_s, 0)) < scheduled_run_s) AS too_fast,
           count(*) FILTER (WHERE abs(arrival_delay_s) >= 1800
               AND (60 * local_minute + coalesce(scheduled_run_s, 0) + arrival_delay_s + 59 + 400 * 86400) % 86400 < 60) AS at_midnight,
           count(*) - count(DISTINCT json_array(service_date, local_minute, arrival_delay_s, departure_delay_s)) AS repeated,
           count(departure_delay_s) AS departures, sum(departure_delay_s) AS left_total_s,
           count(*) FILTER (WHERE departure_delay_s >= 300) AS left_late, {figures/left_far_early()} AS left_early,
           count(*) FILTER (WHERE arrival_delay_s / 60 % 2) AS odd_minutes, max(scheduled_run_s) - min(scheduled_run_s) AS runs_differ_s
    FROM scoped
    WHERE status = 'clean'
    GROUP BY key
)
