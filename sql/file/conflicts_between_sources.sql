-- Each trip about which two exports disagree, with the earliest and the latest of them.
WITH contested AS (
    SELECT min(service_date) AS service_date, min(source_id) AS earlier_id, max(source_id) AS later_id
    FROM flags CROSS JOIN trips USING (row_id)
    WHERE code = 'conflicting_trip_id' AND service_date IS NOT NULL
    GROUP BY conflict_group
)
SELECT service_date, earlier.name AS earlier, later.name AS later
FROM contested
JOIN sources AS earlier ON earlier.source_id = earlier_id
JOIN sources AS later ON later.source_id = later_id
WHERE earlier_id < later_id;
