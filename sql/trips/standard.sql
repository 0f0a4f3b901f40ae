-- Arrivals and departures inside a standard's windows, by route and in all. A window is in force where
-- :arrivals or :departures is 1. The keys are the route, and whether each of the two is inside its window.
WITH {scoped},
{tallied},
events AS (
    SELECT key AS route_id,
           row_count * CASE WHEN status = 'clean' THEN :arrivals + (:departures AND key_3 NOT NULL)
                            WHEN status = 'cancelled' AND :cancelled_count_against THEN :arrivals + :departures
                            ELSE 0 END AS measured,
           row_count * (status = 'clean') * ((:arrivals AND key_2 IS 1) + (:departures AND key_3 IS 1)) AS on_time,
           row_count
    FROM tallied
),
scores AS (
    SELECT :total_part AS part, 'all' AS key, true AS is_total, sum(row_count) AS row_count,
           sum(measured) AS measured_count, sum(on_time) AS on_time_count
    FROM events
    HAVING count(*) > 0
    UNION ALL
    SELECT :part, route_id, false, sum(row_count), sum(measured), sum(on_time)
    FROM events
    WHERE route_id NOT NULL
    GROUP BY route_id
)
SELECT *, {percent(on_time_count, measured_count)} AS on_time_pct FROM scores;
