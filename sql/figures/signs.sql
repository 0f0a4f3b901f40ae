-- What each route's clean trips show of how their times were got. The key is the route.
examined AS NOT MATERIALIZED (
    SELECT key, service_date, local_minute AS minute, scheduled_run_s AS run_s,
           arrival_delay_s AS delay_s, departure_delay_s AS left_s
    FROM scoped
    WHERE status = 'clean'
),
-- A slot is a route's trips that are due out in one minute of the day.
slots AS MATERIALIZED (
    SELECT key, minute, count(*) AS trips, count(DISTINCT service_date) AS days, max(run_s) - min(run_s) >= 120 AS is_uneven,
           count(left_s) AS departures, sum(left_s) AS left_total_s,
           count(*) FILTER (WHERE left_s >= 300) AS left_late, count(*) FILTER (WHERE left_s <= -300) AS left_early,
           count(*) FILTER (WHERE delay_s / 60 % 2) AS odd_minutes
    FROM examined
    GROUP BY key, minute
),
of_slots AS MATERIALIZED (
    SELECT key, sum(trips) AS trip_count, sum(departures) AS departures, sum(left_total_s) AS left_total_s,
           sum(left_late) AS left_late, sum(left_early) AS left_early,
           sum(trips * (left_early = trips AND 3 * trips <= busiest)) AS moved,
           -- Where nine in ten have one delay, nine in ten are out by an odd number of minutes, or by an even one.
           10 * max(sum(odd_minutes), sum(trips - odd_minutes)) >= 9 * sum(trips) AS may_share_a_delay
    FROM (SELECT *, max(trips) OVER (PARTITION BY key) AS busiest FROM slots)
    GROUP BY key
),
by_delay AS MATERIALIZED (
    SELECT key, delay_s, delay_s - sealed_late_from_s AS over_s, count(*) AS trips,
           count(*) FILTER (WHERE delay_s <= -1500 AND coalesce(left_s <= -1500, delay_s <= -3300)) AS far_early,
           count(*) FILTER (WHERE run_s >= 600 AND 4 * (run_s + delay_s - coalesce(left_s, 0)) < run_s) AS too_fast,
           count(*) FILTER (WHERE abs(delay_s) >= 1800
                              AND (60 * minute + coalesce(run_s, 0) + delay_s + 59 + 400 * 86400) % 86400 < 60) AS at_midnight
    FROM policy CROSS JOIN examined
    -- This only saves time: no other trip can show any of these signs.
    WHERE delay_s IN (0, 60, -60, 300, -300) OR over_s BETWEEN -240 AND 299 OR delay_s NOT BETWEEN -1499 AND 1799
       OR delay_s - coalesce(left_s, 0) < -450 OR key IN (SELECT key FROM of_slots WHERE may_share_a_delay)
    GROUP BY key, delay_s
),
delays AS (
    SELECT key, sum(trips * (delay_s = 0)) AS on_the_dot,
           -- Where times are rounded, to one minute or to five, these delays are common too.
           max(trips * (abs(delay_s) IN (60, 300))) AS beside_the_dot,
           sum(trips * (over_s BETWEEN -60 AND -1)) AS in_last_minute,
           max(sum(trips * (over_s BETWEEN -120 AND -61)), sum(trips * (over_s BETWEEN 0 AND 59)),
               sum(trips * (over_s BETWEEN 240 AND 299))) AS beside_last_minute,
           sum(trips * (over_s BETWEEN -120 AND -1)) AS in_last_two,
           max(sum(trips * (over_s BETWEEN -240 AND -121)), sum(trips * (over_s BETWEEN 0 AND 119)),
               sum(trips * (over_s BETWEEN 180 AND 299))) AS beside_last_two,
           sum(trips * (abs(delay_s) >= 1800)) AS far_out, sum(trips * (delay_s >= 3300)) AS far_late,
           sum(far_early) AS far_early, sum(far_early * delay_s) AS far_early_s,
           sum(too_fast) AS too_fast, sum(at_midnight) AS at_midnight,
           max(trips) FILTER (WHERE 10 * trips >= 9 * trip_count) AS same_delay,
           max(delay_s) FILTER (WHERE 10 * trips >= 9 * trip_count) AS same_delay_s
    FROM by_delay JOIN of_slots USING (key)
    GROUP BY key
),
-- Trips that have another's date, minute and both delays.
copies AS (
    SELECT key, count(*) - count(DISTINCT minute || ' ' || service_date || ' ' || delay_s || ' ' || coalesce(left_s, '')) AS repeated
    FROM (SELECT 1 FROM slots WHERE days < trips LIMIT 1) CROSS JOIN examined
    WHERE (key, minute) IN (SELECT key, minute FROM slots WHERE days < trips)
    GROUP BY key
),
-- Trips that were allowed longer than is usual for their slot, on weekdays or at weekends.
uneven AS MATERIALIZED (
    SELECT examined.*, strftime('%w', service_date) IN ('0', '6') AS is_weekend
    FROM (SELECT 1 FROM slots WHERE is_uneven LIMIT 1) CROSS JOIN examined
    WHERE (key, minute) IN (SELECT key, minute FROM slots WHERE is_uneven) AND run_s NOT NULL
),
usual AS MATERIALIZED (
    SELECT * FROM (
        SELECT key, minute, is_weekend, run_s AS usual_s, min(service_date) AS first_date, max(service_date) AS last_date,
               row_number() OVER (PARTITION BY key, minute, is_weekend ORDER BY count(*) DESC, run_s) AS place
        FROM uneven
        GROUP BY key, minute, is_weekend, run_s)
    -- Two trips on one day are two departures that share a minute.
    JOIN (SELECT key, minute, is_weekend FROM uneven GROUP BY 1, 2, 3 HAVING count(*) = count(DISTINCT service_date))
        USING (key, minute, is_weekend)
    WHERE place = 1
),
longer AS (
    SELECT key, service_date,
           delay_s < sealed_late_from_s AND delay_s + run_s - usual_s >= sealed_late_from_s AS is_saved,
           -- A new timetable takes over from the old one. These take turns.
           min(service_date) OVER slot < last_date AND max(service_date) OVER slot > first_date AS takes_turns
    FROM policy CROSS JOIN uneven JOIN usual USING (key, minute, is_weekend)
    WHERE run_s >= usual_s + 120
    WINDOW slot AS (PARTITION BY key, minute, is_weekend)
),
stretched AS (
    SELECT key, count(*) AS stretched, sum(is_saved) AS saved,
           count(DISTINCT strftime('%w', service_date)) AS stretched_weekdays
    FROM longer
    WHERE takes_turns
    GROUP BY key
),
tallied AS MATERIALIZED (
    SELECT * FROM of_slots LEFT JOIN delays USING (key) LEFT JOIN copies USING (key) LEFT JOIN stretched USING (key)
)
