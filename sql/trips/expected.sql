-- Each group's late trips, were it late as often as all groups together on the same route in the same hour.
-- The keys are the group, the route and the hour.
WITH {scoped},
{tallied},
cells AS (
    SELECT key, row_count AS own, late_count AS own_late,
           sum(row_count) OVER alike AS alike_count, sum(late_count) OVER alike AS alike_late
    FROM tallied
    WINDOW alike AS (PARTITION BY key_2, key_3)
)
SELECT 'groups.*' AS part, key, (sum(1000000 * own * alike_late / alike_count) + 50000) / 100000 / 10.0 AS expected_late_count,
       -- For the test of chance. Where nobody else ran, a cell tells nothing.
       json_group_array(json_array(own_late, own, alike_late, alike_count)) FILTER (WHERE own < alike_count) AS cell_list
FROM cells
WHERE key NOT NULL
GROUP BY key;
