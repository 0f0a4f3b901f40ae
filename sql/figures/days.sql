-- The sums from which each route's interval follows.
WITH {scoped},
{tallied}
SELECT 'for the intervals' AS part, key, day_count, trip_count, late_count, late_squares, products, trip_squares
FROM tallied
ORDER BY key;
