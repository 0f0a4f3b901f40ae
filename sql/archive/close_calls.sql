-- The clean trips whose derived arrival could be on either side of the threshold, given how uncertain it is.
close_calls AS MATERIALIZED (
    SELECT key, key_2, key_3, sum(past_s < 0) AS close_on_time, sum(past_s >= 0) AS close_late
    FROM (SELECT key, key_2, key_3, arrival_delay_s - (SELECT late_from_s FROM policy) AS past_s,
                 {archive/arrival_uncertainty(scoped.row_id)} AS uncertainty_s
          FROM scoped
          WHERE status = 'clean')
    WHERE past_s >= -uncertainty_s AND past_s < uncertainty_s
    GROUP BY key, key_2, key_3
)
