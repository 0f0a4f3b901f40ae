-- Nobody waits at the last stop.
awaited_in_vain AS (SELECT * FROM absent_calls WHERE NOT is_last)
