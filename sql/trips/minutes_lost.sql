-- Where late trips lost their time. A late start counts up to the whole delay; an early one counts as none.
WITH {scoped}
SELECT 'minutes_lost' AS part, count(*) AS late_count,
       {minutes(sum(arrival_delay_s))} AS total_min,
       {minutes(sum(before_s))} AS before_leaving_min,
       {minutes(sum(arrival_delay_s - before_s))} AS on_the_road_min
FROM (SELECT arrival_delay_s, min(max(departure_delay_s, 0), arrival_delay_s) AS before_s
      FROM scoped
      WHERE status = 'clean' AND arrived_late AND departure_delay_s NOT NULL)
HAVING count(*) > 0;
