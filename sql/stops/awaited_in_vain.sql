-- The calls of absent buses at which riders wait for one route.
awaited_in_vain AS (SELECT * FROM absent_calls WHERE NOT is_last OR :stops NOT NULL)
