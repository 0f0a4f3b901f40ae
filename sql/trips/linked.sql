-- The clean trips in scope that have both departure times, each with the trip that its bus ran before it, on any route.
duties AS MATERIALIZED (
    SELECT row_id, vehicle_plate,
           lag(scheduled_arrival_unix) OVER duty AS inbound_due,
           lag(CASE WHEN status = 'clean' THEN actual_arrival_unix END) OVER duty AS inbound_arrived,
           coalesce(lag(scheduled_arrival_unix) OVER duty > scheduled_departure_unix, false) AS overlaps
    FROM {duty_rows}
    WHERE status IN ('clean', 'flagged') AND declared IS NULL AND scheduled_departure_unix NOT NULL
      AND vehicle_plate IN (SELECT value FROM json_each(:buses))
      AND service_date BETWEEN coalesce(date(:first_date, '-1 day'), '') AND coalesce(date(:last_date, '+1 day'), 'z')
    WINDOW duty AS (PARTITION BY vehicle_plate ORDER BY scheduled_departure_unix, row_id)
),
-- A bus that is often due in two places at once is not one bus, and the order of its trips means nothing.
muddled AS (SELECT vehicle_plate FROM duties GROUP BY vehicle_plate HAVING 20 * sum(overlaps) > count(*)),
links AS (
    SELECT scoped.*, scheduled_departure_unix - inbound_due AS layover_s, inbound_arrived - inbound_due AS inbound_delay_s,
           CASE WHEN duties.row_id IS NULL THEN 'unknown'
                WHEN overlaps OR duties.vehicle_plate IN muddled THEN 'overlapping'
                WHEN inbound_arrived > scheduled_departure_unix THEN 'late'
                WHEN inbound_arrived IS NULL AND inbound_due > scheduled_departure_unix - 3 * 3600 THEN 'unknown'
                ELSE 'in_time' END AS inbound
    FROM scoped LEFT JOIN duties ON duties.row_id = scoped.row_id
    WHERE status = 'clean' AND departure_delay_s NOT NULL
),
-- A trip inherits the time by which its bus came in after it was due out, but no more than it left late.
linked AS NOT MATERIALIZED (
    SELECT *, iif(inbound = 'late', min(inbound_delay_s - layover_s, max(departure_delay_s, 0)), 0) AS inherited_s
    FROM links
)
