-- The verdict, counts, shares and percentiles of each group.
WITH {scoped},
{tallied},
{judged},
-- Percentiles are in hundredths of a second.
clean AS MATERIALIZED (
    SELECT *, {list_percentile(delays, 50)} AS median_cs,
           {list_percentile(delays, 90)} AS p90_cs
    FROM tallied
    WHERE status = 'clean'
)
SELECT :part AS part, judged.key, judged.key_2, verdict, clean_count AS trip_count, judged.late_count, late_pct, on_time_pct,
       {rounded(median_cs, 600)} / 10.0 AS median_delay_min,
       {rounded(p90_cs, 600)} / 10.0 AS p90_delay_min,
       {minutes(clean.max_delay_s)} AS max_delay_min,
       coalesce(clean.near_miss_count, 0) AS near_miss_count,
       flagged_count, rows_read - clean_count AS flagged_or_excluded_count,
       CASE WHEN knows_cancellations OR cancelled THEN cancelled END AS cancelled_count,
       CASE WHEN knows_cancellations
            THEN {percent(on_time, clean_count + unmeasured_count + cancelled)} END AS on_time_of_scheduled_pct,
       judged.late_count + against AS not_on_time_count,
       {percent(judged.late_count + against, clean_count + against)}
           AS not_on_time_pct,
       measured_verdict, unmeasured_count,
       {percent(clean_count, clean_count + unmeasured_count)}
           AS coverage_pct,
       CASE WHEN verdict = 'undetermined'
            THEN max(0, (clean_count + against + may_be_late) * (10000 - target_basis_points) / 10000 + 1
                        - judged.late_count - against) END AS late_unmeasured_to_miss,
       coalesce(called_off.arrived_count, 0) AS cancelled_arrived_count,
       {minutes(called_off.max_delay_s)} AS cancelled_max_delay_min,
       CASE WHEN clean.earliest_s NOT NULL THEN clean.early_count END AS early_departure_count,
       CASE WHEN clean.earliest_s NOT NULL THEN clean.far_early_count END AS left_5_min_early_count,
       (clean.early_s + 3 * clean.early_count) / (6 * clean.early_count) / 10.0 AS early_departure_mean_min,
       CASE WHEN clean.early_count THEN {minutes(-clean.earliest_s)} END AS early_departure_max_min,
       CASE WHEN clean.seated_count THEN coalesce(clean.late_seats, 0) END AS seats_on_late_trips,
       CASE WHEN clean.seated_count THEN (coalesce(clean.late_seat_s, 0) + 30) / 60 END AS rider_minutes_lost,
       {percent(clean.load_seats, clean.load_capacity)} AS load_pct,
       cancelled, flagged_trips, seen_late, strays_late, strays_on_time, close_on_time, close_late, median_cs / 10 AS median_ds
FROM judged
LEFT JOIN clean ON clean.key IS judged.key AND clean.key_2 IS judged.key_2
LEFT JOIN tallied AS called_off ON called_off.key IS judged.key AND called_off.key_2 IS judged.key_2 AND called_off.status = 'cancelled'
ORDER BY judged.key, judged.key_2;
