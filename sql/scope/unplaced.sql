-- Flagged rows with no route (0) or no date (0) that could belong to a run of routes and days.
SELECT 'for the caveats' AS part, coalesce(sum(row_count), 0) AS unplaced_count
FROM unplaced
WHERE (route_no = 0 OR route_no BETWEEN :first_route_no AND :last_route_no)
  AND (day_no = 0 OR day_no BETWEEN :first_day_no AND :last_day_no);
