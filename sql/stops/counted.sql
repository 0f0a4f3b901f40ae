-- The chosen visits by status and delay: in all, by position, and by stop or route.
on_time AS MATERIALIZED (
    SELECT (SELECT -CAST(value AS INTEGER) FROM meta WHERE key = 'stop_early_s') AS from_s,
           (SELECT CAST(value AS INTEGER) FROM meta WHERE key = 'stop_late_s') AS to_s
),
counted AS MATERIALIZED (
    SELECT iif(:route_id IS NULL, route_id, place) AS key, position, status, iif(status = 'clean', delay_s, NULL) AS seconds,
           count(*) AS visits, sum(stop_order) AS orders
    FROM chosen
    GROUP BY 1, 2, 3, 4
),
samples AS MATERIALIZED (
    SELECT 'all' AS kind, 'all' AS key, status, seconds, sum(visits) AS visits, 0 AS orders FROM counted GROUP BY 3, 4
    UNION ALL SELECT 'position', position, status, seconds, sum(visits), 0 FROM counted GROUP BY 2, 3, 4
    UNION ALL SELECT 'group', key, status, seconds, visits, orders FROM counted WHERE key NOT NULL
),
{stops/quantiles},
counts AS (
    SELECT kind, key, sum(visits * (status = 'clean')) AS measured_count,
           coalesce(sum(visits) FILTER (WHERE seconds BETWEEN from_s AND to_s), 0) AS on_time_count,
           coalesce(sum(visits) FILTER (WHERE seconds < from_s), 0) AS early_count,
           coalesce(sum(visits) FILTER (WHERE seconds > to_s), 0) AS late_count,
           sum(visits * (status = 'unmeasured')) AS unmeasured_count, sum(visits * (status = 'flagged')) AS flagged_count,
           sum(visits * (status = 'skipped')) AS skipped_count, 1000 * sum(orders) / sum(visits) AS mean_order
    FROM on_time CROSS JOIN samples
    GROUP BY kind, key
)
