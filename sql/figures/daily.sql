-- How each route's late trips are spread over its days. The key is the route.
tallied AS (
    SELECT key, count(*) AS day_count, sum(trips) AS trip_count, sum(late) AS late_count,
           sum(late * late) AS late_squares, sum(late * trips) AS products, sum(trips * trips) AS trip_squares
    FROM (SELECT key, count(*) AS trips, count(*) FILTER (WHERE arrived_late) AS late
          FROM scoped
          WHERE status = 'clean' AND {wanted}
          GROUP BY key, service_date)
    GROUP BY key
)
