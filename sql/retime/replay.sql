-- The backtest of a proposal, for an auditor: tripseal works the same out in memory. The key is the direction.
-- :changes lists each changed departure: its route, direction, minute and run time; the seconds by which it runs longer
-- and leaves later; and how many of the latter meet its own late start. :habits has each route's usual turn and start.
WITH RECURSIVE {scoped},
changes AS MATERIALIZED (
    SELECT value ->> 0 AS route_id, value ->> 1 AS direction, value ->> 2 AS minute, value ->> 3 AS run_s,
           value ->> 4 AS longer_s, value ->> 5 AS later_s, value ->> 6 AS for_start_s
    FROM json_each(:changes)
),
habits AS MATERIALIZED (
    SELECT value ->> 0 AS route_id, value ->> 1 AS turn_s, value ->> 2 AS usual_start_s FROM json_each(:habits)
),
duties AS MATERIALIZED (
    SELECT *, row_number() OVER (ORDER BY vehicle_plate, scheduled_departure_unix, row_id) AS place,
           scheduled_departure_unix - lag(scheduled_departure_unix + scheduled_run_s) OVER duty AS layover_s,
           lag(delay_s) OVER duty AS inbound_delay_s, coalesce(departure_delay_s, 0) AS left_late_s,
           (scheduled_departure_unix - unixepoch(service_date)) / 60 + coalesce(utc_offset_min, 0) AS minute
    FROM ({retime/listed})
    WHERE NOT is_cancelled
    WINDOW duty AS (PARTITION BY vehicle_plate ORDER BY scheduled_departure_unix, row_id)
),
-- bus_in_s is when the bus came in, from the time that it was due out; NULL where that is not known.
linked AS MATERIALIZED (
    SELECT CAST(place AS INTEGER) AS place, duties.route_id, service_date, is_excused, delay_s, left_late_s, layover_s, turn_s,
           min(left_late_s, usual_start_s) AS usual_start_s,
           coalesce(longer_s, 0) AS longer_s, coalesce(later_s, 0) AS later_s, coalesce(for_start_s, 0) AS for_start_s,
           iif(vehicle_plate IN (SELECT vehicle_plate FROM duties GROUP BY 1 HAVING 20 * total(layover_s < 0) <= count(*))
               AND layover_s >= 0 AND inbound_delay_s - layover_s <= left_late_s, inbound_delay_s - layover_s, NULL) AS bus_in_s
    FROM duties JOIN habits USING (route_id)
    LEFT JOIN changes ON (changes.route_id, changes.minute, run_s) = (duties.route_id, duties.minute, scheduled_run_s)
                     AND changes.direction IS duties.direction
),
-- From the old departure time: when it would leave with its bus at hand, and when that bus was ready.
starts AS MATERIALIZED (
    SELECT *, later_s + max(usual_start_s, iif(bus_in_s + turn_s > 0, usual_start_s, left_late_s)
                                           - iif(bus_in_s NOT NULL AND layover_s < 3 * 3600, for_start_s, later_s)) AS own_s,
           iif(bus_in_s + turn_s > 0, left_late_s, min(left_late_s, bus_in_s + turn_s)) AS ready_s
    FROM linked
),
-- By how much each trip moves on the clock. It takes as long on the road as it did.
moves (place, moved_s) AS (
    VALUES (0, 0)
    UNION ALL
    SELECT starts.place, max(own_s, coalesce(ready_s + moved_s, own_s)) - left_late_s
    FROM moves CROSS JOIN starts ON starts.place = moves.place + 1
)
SELECT 'routes.*' AS part, route_id, count(*) AS trip_count, sum(delay_s >= late_from_s) AS late_count,
       sum(delay_s + moved_s - later_s - longer_s >= late_from_s) AS proposed_late_count
FROM moves CROSS JOIN starts USING (place) CROSS JOIN policy
WHERE service_date >= :test_from AND delay_s NOT NULL AND NOT is_excused
GROUP BY route_id;
