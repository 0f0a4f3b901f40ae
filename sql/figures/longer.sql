-- A slot is a route's clean trips that are due out in one minute of the day, on weekdays or at weekends. The key is the route.
slots AS MATERIALIZED (
    SELECT key, local_minute, strftime('%w', service_date) IN ('0', '6') AS is_weekend,
           -- Two trips on one day are two departures that share a minute.
           max(scheduled_run_s) - min(scheduled_run_s) >= 120 AND count(*) = count(DISTINCT service_date) AS is_uneven
    FROM scoped
    WHERE status = 'clean' AND scheduled_run_s NOT NULL AND local_minute NOT NULL
    GROUP BY 1, 2, 3
),
run_times AS MATERIALIZED (
    SELECT key, local_minute, strftime('%w', service_date) IN ('0', '6') AS is_weekend, scheduled_run_s,
           count(*) AS trips, min(service_date) AS first_date, max(service_date) AS last_date
    FROM scoped
    WHERE status = 'clean'
    GROUP BY 1, 2, 3, 4
),
uneven AS MATERIALIZED (
    SELECT run_times.*, row_number() OVER (PARTITION BY key, local_minute, is_weekend ORDER BY trips DESC, scheduled_run_s) AS place
    FROM slots CROSS JOIN run_times USING (key, local_minute, is_weekend)
    WHERE is_uneven AND scheduled_run_s NOT NULL
),
-- The slots in which some trips were allowed longer than is usual. A new timetable takes over from the old one; these take turns.
longer AS MATERIALIZED (
    SELECT key, local_minute, is_weekend, usual.scheduled_run_s AS usual_s, sum(other.trips) AS trips
    FROM uneven AS usual JOIN uneven AS other USING (key, local_minute, is_weekend)
    WHERE usual.place = 1 AND other.scheduled_run_s >= usual.scheduled_run_s + 120
    GROUP BY key, local_minute, is_weekend
    HAVING min(other.first_date) < min(usual.last_date) AND max(other.last_date) > min(usual.first_date)
),
sizes AS (SELECT key, sum(trips) AS trip_count FROM run_times GROUP BY key)
