-- One page of what counts against :party under the clauses that :clauses lists: trips, absent runs and bus-days.
WITH {contract/events},
behind AS (
    SELECT period_no, clause_no, band_no, min(row_id) AS row_id, trip_id, service_date, route_id, vehicle_plate,
           local_minute, delay_s, 1 AS count, sum(excuse IS NULL) = 0 AS excepted
    FROM covered_trips
    WHERE party = :party AND kind <> 'bus_day_charge' AND band_no NOT NULL
    GROUP BY clause_no, coalesce(rivalry, row_id)
    UNION ALL
    SELECT period_no, clause_no, band_no, min(row_id), trip_id, service_date, route_id, vehicle_plate, local_minute, NULL,
           count(DISTINCT stop_order), sum(excuse IS NULL) = 0
    FROM covered_visits
    WHERE party = :party AND band_no NOT NULL
    GROUP BY clause_no, band_no, iif(rivalry IS NULL, row_id, service_date || trip_id || quote(local_minute))
    UNION ALL
    SELECT period_no, clause_no, band_no, NULL, trip_id, service_date, route_id, NULL, local_minute, NULL, 1, excuse NOT NULL
    FROM covered_absences
    WHERE party = :party AND band_no NOT NULL
    UNION ALL
    SELECT period_no, clause_no, 1, NULL, NULL, service_date, NULL, idle_plates, NULL, NULL, short_count, unexcused_count = 0
    FROM shortfalls
),
page AS MATERIALIZED (
    SELECT *, count(*) OVER () AS total,
           row_number() OVER (ORDER BY period_no, clause_no, service_date, local_minute, route_id, trip_id, row_id, band_no) AS place
    FROM behind
    WHERE clause_no IN (SELECT value FROM json_each(:clauses))
    ORDER BY place
    LIMIT :limit OFFSET :offset
)
SELECT 'trips.*' AS part, period, clause, kind, outcome, page.*, count * amount_minor AS amount_minor,
       iif(reads = 'departure', scheduled_departure_unix, scheduled_arrival_unix) AS scheduled_unix,
       iif(delay_s IS NULL, NULL, iif(reads = 'departure', actual_departure_unix, actual_arrival_unix)) AS actual_unix,
       utc_offset_min, (SELECT name FROM sources WHERE source_id = trips.source_id) AS source,
       -- A realtime archive has no line to look up.
       (SELECT trips.source_line FROM sources WHERE source_id = trips.source_id AND how_read ->> 'archive' IS NULL) AS source_line
FROM page
JOIN contract_periods USING (period_no) JOIN contract_clauses USING (clause_no) JOIN contract_bands USING (clause_no, band_no)
LEFT JOIN trips ON trips.row_id = page.row_id
ORDER BY place;
