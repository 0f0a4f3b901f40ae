-- One page of the trips, absent runs and bus-days behind the lines of :party, or else of every party, under the clauses that :clauses lists: those that
-- count against it, or with :held, those that money is held for.
WITH behind AS (
    SELECT party, period_no, clause_no, band_no, min(row_id) AS row_id, trip_id, date(day) AS service_date, route_id, vehicle_plate, local_minute,
           iif(subject IN ('stops', 'excess_wait'), NULL, delay_s) AS delay_s, count(*) AS count,
           iif(:held, worst_rate - coalesce(rate, 0), rate) AS rate, count(excuse) = count(*) AS excepted, is_witnessed,
           CASE WHEN NOT :held THEN NULL WHEN status = 'absent' THEN 'absent' WHEN NOT is_sure THEN 'contested' ELSE 'unmeasured' END AS doubt
    FROM judged
    WHERE party = coalesce(:party, party) AND subject <> 'bus_day'
      AND iif(:held, worst_rate > coalesce(rate, -1) AND excuse IS NULL AND unmeasured <> 'apart' AND (kind <> 'rate' OR is_good),
              band_no NOT NULL AND kind <> 'rate')
    GROUP BY party, clause_no, period_no, band_no, iif(subject IN ('stops', 'excess_wait'), day || quote(trip_id) || quote(local_minute), trip_key)
    {if buses: UNION ALL
    SELECT party, period_no, clause_no, 1, NULL, NULL, day, NULL, iif(:held, NULL, idle_plates), NULL, NULL,
           iif(:held, unexcused_worst_count - unexcused_count, short_count) AS count, amount_minor,
           NOT :held AND unexcused_count = 0, false, NULL
    FROM shortfalls JOIN contract_bands USING (clause_no) JOIN contract_clauses USING (clause_no)
    WHERE count > 0 AND NOT (:held AND unmeasured = 'apart')}
),
page AS MATERIALIZED (
    SELECT *, count(*) OVER () AS total,
           row_number() OVER (ORDER BY party, period_no, clause_no, service_date, local_minute, route_id, trip_id, row_id, band_no) AS place
    FROM behind
    ORDER BY place
    LIMIT :limit OFFSET :offset
)
SELECT iif(:held, 'held_trips.*', 'trips.*') AS part, period, clause, kind, coalesce(doubt, outcome) AS outcome, page.*,
       count * rate AS amount_minor,
       iif(reads = 'departure', scheduled_departure_unix, scheduled_arrival_unix) AS scheduled_unix,
       iif(reads = 'departure', scheduled_departure_unix, scheduled_arrival_unix) + delay_s AS actual_unix,
       utc_offset_min, (SELECT name FROM sources WHERE source_id = trips.source_id) AS source,
       -- A realtime archive has no line to look up.
       (SELECT trips.source_line FROM sources WHERE source_id = trips.source_id AND how_read ->> 'archive' IS NULL) AS source_line
FROM page
JOIN contract_periods USING (period_no) JOIN contract_clauses USING (clause_no) LEFT JOIN contract_bands USING (clause_no, band_no)
LEFT JOIN trips ON trips.row_id = page.row_id
ORDER BY place;
