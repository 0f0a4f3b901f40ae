-- Each group's clean and late trips and its verdict, with the trips that could tip that.
WITH {scoped},
{tallied},
{judged}
SELECT :part AS part, key, key_2, key_3, clean_count AS trip_count, late_count, verdict,
       flagged_count, cancelled, flagged_trips, seen_late, strays_late, strays_on_time, close_on_time, close_late
FROM judged
ORDER BY key, key_2, key_3;
