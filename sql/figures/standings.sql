-- Each route's verdict and counts: enough to put routes in order, so that only those shown need be measured.
WITH {scoped},
{tallied},
{judged}
SELECT 'for the order' AS part, key, verdict, measured_verdict, clean_count AS trip_count, late_count, unmeasured_count, far_early_count,
       cancelled, flagged_trips, seen_late, strays_late, strays_on_time, close_on_time, close_late
FROM judged;
