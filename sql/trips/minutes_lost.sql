-- Where late trips lost their time. A late start counts up to the whole delay; an early one counts as none.
WITH {scoped},
lost AS (
    SELECT count(*) AS late_count, sum(arrival_delay_s) AS total_s, sum(min(max(departure_delay_s, 0), arrival_delay_s)) AS before_s
    FROM scoped
    WHERE status = 'clean' AND arrived_late AND departure_delay_s NOT NULL
    GROUP BY key
)
SELECT 'minutes_lost' AS part, late_count, {minutes(total_s)} AS total_min,
       {minutes(before_s)} AS before_leaving_min,
       {minutes(total_s - before_s)} AS on_the_road_min
FROM lost;
