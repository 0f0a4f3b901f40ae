-- Each party's buses on each day. A bus ran if it has a trip that was not cancelled. A trip that names no bus may be
-- one more, or not: nothing is charged for it, and nothing is paid on it.
CREATE TEMP TABLE bus_days AS
WITH {contract/wanted({unless fleet_sizes: service_date || coalesce(vehicle_plate, '') IN in_doubt AND} true)},
-- Where no number of buses is due or paid for, a bus that plainly ran changes nothing, and is not read.
not_clean AS (SELECT service_date, vehicle_plate FROM scoped WHERE status <> 'clean' GROUP BY service_date, vehicle_plate),
of_no_party AS (SELECT service_date, vehicle_plate FROM scoped WHERE key IS NULL GROUP BY service_date, vehicle_plate),
in_doubt AS MATERIALIZED (
    SELECT service_date || coalesce(vehicle_plate, '')
    FROM (SELECT * FROM not_clean UNION ALL SELECT * FROM of_no_party UNION ALL SELECT service_date, NULL FROM trip_days
          UNION ALL SELECT service_date, vehicle_plate FROM trips WHERE row_id IN (SELECT kept_row_id FROM rivals))
)
SELECT {contract/line_key()}, CAST(day AS TEXT) AS day,
       count(vehicle_plate) FILTER (WHERE is_own) AS listed_count, sum(ran) AS ran_count,
       sum(earns) AS earning_count,
       -- A trip that is sure to have run shows one bus, though it names none.
       max(count(vehicle_plate) FILTER (WHERE has_run), max(has_run)) AS sure_count,
       sum(iif(vehicle_plate IS NULL, unsure_count, NOT has_run)) AS most_idle_count,
       count(vehicle_plate) FILTER (WHERE NOT ran AND is_excused) AS excused_count,
       count(vehicle_plate) FILTER (WHERE NOT has_run AND is_excused) AS unsure_excused_count,
       group_concat(vehicle_plate, ', ') FILTER (WHERE NOT ran) AS idle_plates
FROM (SELECT party, period_no, clause_no, day, vehicle_plate, min(excuse NOT NULL) AS is_excused,
             max(is_own) AS is_own, max(has_run) AS has_run, sum(NOT has_run AND excuse IS NULL) AS unsure_count,
             iif(vehicle_plate IS NULL, sum(status <> 'cancelled'), max(status <> 'cancelled')) AS ran,
             max(is_own AND status <> 'cancelled') AS earns
      FROM (SELECT coalesce(own.party, judged.party) AS party, own.period_no, clause_no, service_date AS day, own.vehicle_plate,
                   excuse, is_own, has_run, status
            FROM wanted AS own CROSS JOIN judged USING (likeness) WHERE subject = 'bus_day'
            UNION ALL
            SELECT party, period_no, clause_no, day, vehicle_plate, excuse, is_own, has_run, status
            FROM judged WHERE subject = 'bus_day' AND likeness IS NULL)
      GROUP BY party, period_no, clause_no, day, vehicle_plate)
GROUP BY party, period_no, clause_no, day;
