-- Late trips whose bus came in after they were due out, what they inherited, and the layover that would have absorbed it.
WITH {scoped},
{trips/linked},
late AS MATERIALIZED (
    SELECT inbound, inherited_s, max(departure_delay_s, 0) AS late_start_s, layover_s, inbound_delay_s,
           arrival_delay_s - inherited_s < (SELECT late_from_s FROM policy) AS is_only_inherited
    FROM linked
    WHERE arrived_late
),
knocked AS MATERIALIZED (
    SELECT layover_s, inbound_delay_s, count(*) OVER () AS total,
           row_number() OVER (ORDER BY layover_s) AS by_layover, row_number() OVER (ORDER BY inbound_delay_s) AS by_delay
    FROM late
    WHERE inbound = 'late'
),
counts AS (
    SELECT count(*) AS late_count, count(*) FILTER (WHERE inbound = 'overlapping') AS overlapping_count,
           count(*) FILTER (WHERE inbound = 'unknown') AS unknown_inbound_count
    FROM late
),
found AS (
    SELECT count(*) FILTER (WHERE inbound = 'late') AS after_late_inbound_count,
           count(*) FILTER (WHERE is_only_inherited) AS late_only_by_inheritance_count,
           {minutes(coalesce(sum(inherited_s), 0))} AS inherited_min,
           {minutes(coalesce(sum(late_start_s - inherited_s) FILTER (WHERE inbound IN ('late', 'in_time')), 0))} AS own_min,
           (SELECT {minutes({reached(layover_s, 50)})} FROM (SELECT *, by_layover AS through FROM knocked)) AS layover_min,
           (SELECT ({reached(inbound_delay_s, 90)} + 59) / 60 FROM (SELECT *, by_delay AS through FROM knocked)) AS layover_to_absorb_min
    FROM late
)
-- Nothing is found where the trip before is not known for most late trips.
SELECT 'knock_on' AS part, *
FROM counts LEFT JOIN found ON 2 * (overlapping_count + unknown_inbound_count) <= late_count
    AND (SELECT value ->> 'departures' AND value ->> 'vehicles' FROM meta WHERE key = 'capabilities');
