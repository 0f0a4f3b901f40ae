-- The verdict, counts, shares and percentiles of each group, and of all together.
WITH {scoped},
{tallied},
{judged}
SELECT CASE WHEN judged.is_total THEN :total_part ELSE :part END AS part, judged.key, judged.is_total,
       verdict, clean_count AS trip_count, judged.late_count, late_pct,
       sign(median_ds) * ((abs(median_ds) + 30) / 60) / 10.0 AS median_delay_min,
       sign(p90_ds) * ((abs(p90_ds) + 30) / 60) / 10.0 AS p90_delay_min,
       sign(max_delay_s) * ((abs(max_delay_s) + 3) / 6) / 10.0 AS max_delay_min,
       coalesce(near_miss_count, 0) AS near_miss_count,
       flagged_count, rows_read - clean_count AS flagged_or_excluded_count,
       CASE WHEN knows_cancellations OR cancelled THEN cancelled END AS cancelled_count,
       CASE WHEN knows_cancellations
            THEN (2000 * (clean_count - judged.late_count) + clean_count + doubtful + cancelled)
                 / (2 * (clean_count + doubtful + cancelled)) / 10.0 END AS on_time_of_scheduled_pct,
       early_count AS early_departure_count, late_seats AS seats_on_late_trips,
       (2000 * load_seats + load_capacity) / (2 * load_capacity) / 10.0 AS load_pct,
       doubtful, cancelled, median_ds
FROM judged LEFT JOIN tallied AS clean
    ON clean.key IS judged.key AND clean.is_total = judged.is_total AND status = 'clean'
ORDER BY judged.is_total DESC, judged.key;
