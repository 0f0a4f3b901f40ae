-- The directions of the trips in scope.
WITH {scoped}
SELECT DISTINCT 'the directions' AS part, direction FROM scoped CROSS JOIN trip_directions USING (row_id) ORDER BY direction;
