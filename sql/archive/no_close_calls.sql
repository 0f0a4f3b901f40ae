-- An export's times state no uncertainty.
close_calls (key, key_2, key_3, close_on_time, close_late) AS (SELECT NULL, NULL, NULL, 0, 0 WHERE false)
