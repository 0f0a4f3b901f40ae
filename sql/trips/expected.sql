-- Each group's late trips, were it late as often as all groups together on the same route in the same hour.
-- The keys are the group, the route and the hour.
WITH {scoped},
own AS NOT MATERIALIZED (SELECT key, key_2, key_3, count(*) AS own_count FROM scoped WHERE {wanted} GROUP BY key, key_2, key_3),
alike AS MATERIALIZED (
    SELECT key_2, key_3, count(*) AS alike_count, count(*) FILTER (WHERE arrived_late) AS alike_late FROM scoped GROUP BY key_2, key_3
)
SELECT 'groups.*' AS part, key, (sum(1000000 * own_count * alike_late / alike_count) + 50000) / 100000 / 10.0 AS expected_late_count
FROM own CROSS JOIN alike ON own.key_2 IS alike.key_2 AND own.key_3 IS alike.key_3
WHERE key NOT NULL
GROUP BY key;
