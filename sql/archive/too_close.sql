-- The clean trips whose arrival could be on either side of the threshold, given how uncertain it is.
WITH {scoped},
arrived AS (
    SELECT arrival_delay_s - (SELECT late_from_s FROM policy) AS past_s,
           (SELECT uncertainty_s FROM stop_visits
            WHERE visit_id BETWEEN scoped.row_id * 10000000 AND scoped.row_id * 10000000 + 9999999
            ORDER BY visit_id DESC) AS uncertainty_s
    FROM scoped
    WHERE status = 'clean'
)
SELECT 'answer' AS part, count(*) AS too_close_count
FROM arrived
WHERE past_s >= -uncertainty_s AND past_s < uncertainty_s;
