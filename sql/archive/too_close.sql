-- How many trips are too close to the threshold to call.
WITH {scoped},
{archive/close_calls}
SELECT 'answer' AS part, coalesce(sum(close_on_time + close_late), 0) AS too_close_count FROM close_calls;
