-- Whose each trip is, or may be, and what its row shows.
picked AS (
    SELECT counts, row_id, likeness
    FROM (SELECT row_id, likeness FROM alike
          WHERE coalesce(likeness <> (SELECT likeness FROM alike AS before WHERE before.rowid = alike.rowid - 1), true))
    CROSS JOIN (SELECT DISTINCT counts FROM in_force WHERE counts <> 'visits')
    {if visits: UNION ALL SELECT 'visits', row_id, NULL FROM wanted}
),
-- Rows that may be a party's trips though they are not listed as such.
unlisted AS (
    SELECT row_id, service_date AS day, status, kept_row_id FROM rivals
    {if undated: -- One with no date may be of any period that its export has trips in.
    UNION ALL
    SELECT DISTINCT row_id, 'period ' || period_no, 'flagged', NULL
    FROM {stray_runs}
    JOIN (SELECT DISTINCT source_id, period_no FROM runners) USING (source_id)
    WHERE service_date IS NULL AND status = 'flagged'}
    {if not_in_service: -- One called not in service may be a trip, where its route leaves at that minute in service on other days
    -- of the period, or of the four weeks before.
    UNION ALL
    SELECT row_id, service_date, 'flagged', NULL
    FROM scoped CROSS JOIN days USING (service_date)
    WHERE status = 'not_in_service' AND NOT EXISTS (SELECT 1 FROM flags WHERE row_id = scoped.row_id AND code = 'handed_over')
      AND period_no || json_array(route_id, local_minute) IN (
          SELECT period_no || json_array(route_id, local_minute)
          FROM scoped CROSS JOIN (SELECT service_date, contract_periods.period_no FROM trip_days JOIN contract_periods
                                  ON service_date BETWEEN date(first_date, '-{history_days} days') AND last_date LIMIT -1 OFFSET 0) USING (service_date)
          WHERE status = 'clean' AND local_minute NOT NULL AND route_id NOT NULL)}
),
-- Rows with one `trip_key` are copies of one trip. Those that contest an id are, where they agree on its scheduled times.
copies AS (
    SELECT counts, picked.row_id, likeness, {km} AS km, {party} AS party,
           coalesce(picked.status, trips.status) AS status, coalesce(day, service_date) AS day, is_listed, kept_row_id,
           iif(conflict_group IS NULL, coalesce(kept_row_id, picked.row_id),
               conflict_group || ' ' || quote(local_minute) || ' ' || quote(scheduled_arrival_unix - scheduled_departure_unix)) AS trip_key,
           -- 1: its departure cannot be believed. 2: nor its arrival. 4: which trip it is is in doubt.
           iif(trips.status = 'clean', 0, (
               SELECT coalesce(max(fault & 1) + max(fault & 2) + max(fault & 4), 0)
               FROM (SELECT CASE :believable ->> code
                                 WHEN 'both' THEN 4
                                 WHEN 'other_end' THEN CASE WHEN column_name LIKE '%departure' THEN 1
                                                            WHEN column_name = 'service_date' THEN 4 ELSE 2 END
                                 ELSE 7 END AS fault
                     FROM flags JOIN rules USING (code)
                     WHERE row_id = trips.row_id AND 'exclude' IN (flags.severity, rules.severity)))) AS faults
    FROM (SELECT *, NULL AS day, NULL AS status, NULL AS kept_row_id, true AS is_listed FROM picked
          UNION ALL
          SELECT counts, row_id, NULL, day, status, kept_row_id, false
          FROM unlisted CROSS JOIN (SELECT DISTINCT counts FROM in_force)) AS picked
    CROSS JOIN trips USING (row_id)
),
-- A copy that names no party goes with one that does.
named AS (
    SELECT *, count(*) OVER one_trip AS copy_count, coalesce(party, max(party) OVER one_trip) AS named_party,
           iif(party IS NULL, (SELECT period_no FROM contract_periods
                               WHERE day BETWEEN first_date AND last_date OR day = 'period ' || period_no), NULL) AS period_no
    FROM copies
    WINDOW one_trip AS (PARTITION BY counts, day, trip_key)
),
bus_owners AS MATERIALIZED (
    SELECT period_no, vehicle_plate, json_group_array(DISTINCT party) AS parties FROM runners WHERE party NOT NULL GROUP BY 1, 2
),
route_owners AS MATERIALIZED (
    SELECT period_no, iif(is_any, '', route_id) AS route_id, json_group_array(DISTINCT party) AS parties
    FROM runners CROSS JOIN (SELECT false AS is_any UNION ALL SELECT true) WHERE party NOT NULL GROUP BY 1, 2
),
-- Each delay is NULL unless it can be believed, and the truth may be `give` seconds from it either way.
shown AS (
    SELECT counts, named.row_id, trip_key, likeness, copy_count, km,
           coalesce(named_party, guess.value) AS party,
           named_party NOT NULL AND (is_listed OR kept_row_id NOT NULL) AND named.row_id NOT IN echoes AS is_own,
           trip_id, day, route_id, vehicle_plate, device_id, named.status,
           iif(scheduled_departure_unix IS NULL
               AND EXISTS (SELECT 1 FROM flags WHERE row_id = trips.row_id AND column_name = 'scheduled_departure'),
               NULL, local_minute) AS local_minute,
           scheduled_arrival_unix - scheduled_departure_unix AS scheduled_run_s, exception_set AS exception,
           seen.sighting_no NOT NULL AS is_witnessed, faults & 4 AND seen.sighting_no IS NULL AS may_repeat,
           -- A witness's times are set against the row's schedule, unless that is far from the timetable's.
           coalesce(iif(faults IN (0, 2), departure_delay_s, NULL),
                    departure_unix - iif(abs(scheduled_departure_unix - due_out_unix) < 3600, scheduled_departure_unix, due_out_unix),
                    iif(faults & 1, NULL, departure_delay_s)) AS departure_s,
           coalesce(iif(faults IN (0, 2) AND departure_delay_s NOT NULL, NULL, departure_uncertainty_s),
                    (SELECT uncertainty_s FROM stop_visits WHERE visit_id = trips.row_id * 10000000 + 1), 0) AS departure_give_s,
           faults IN (0, 2) AND departure_delay_s NOT NULL AND (declared IS NULL OR arrival_delay_s NOT NULL)
               OR seen.sighting_no NOT NULL AS is_departure_measured,
           coalesce(arrival_unix - iif(abs(scheduled_arrival_unix - due_in_unix) < 3600, scheduled_arrival_unix, due_in_unix),
                    iif(faults & 2, NULL, arrival_delay_s)) AS arrival_s,
           coalesce(arrival_uncertainty_s, {archive/arrival_uncertainty(trips.row_id)}, 0) AS arrival_give_s,
           faults = 0 AND arrival_delay_s NOT NULL OR seen.sighting_no NOT NULL AS is_arrival_measured,
           declared IS NOT 'cancelled' OR coalesce(actual_departure_unix, actual_arrival_unix) NOT NULL AS may_have_run,
           declared IS NULL AND (NOT faults & 1 AND actual_departure_unix NOT NULL OR NOT faults & 2 AND actual_arrival_unix NOT NULL)
               OR seen.sighting_no NOT NULL AS has_run,
           declared IS NULL AND NOT faults & 2 AND actual_arrival_unix NOT NULL OR seen.sighting_no NOT NULL AS has_arrived
    FROM named CROSS JOIN trips USING (row_id)
    LEFT JOIN witness_links AS link ON named.status = 'flagged' AND link.row_id = named.row_id
    LEFT JOIN witnessed AS seen USING (sighting_no)
    -- A trip of no party stays nobody's, and may be that of whoever ran its bus in the period; or else its route.
    LEFT JOIN json_each(iif(named_party NOT NULL, NULL, json_insert(coalesce(
        (SELECT parties FROM bus_owners WHERE period_no = named.period_no AND vehicle_plate = trips.vehicle_plate),
        (SELECT parties FROM route_owners WHERE period_no = named.period_no AND route_id = coalesce(trips.route_id, ''))), '$[#]', NULL))) AS guess
)
