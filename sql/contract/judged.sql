-- What each trip or visit does under each clause: for certain, at best, and at the worst that its row allows.
-- A rate is NULL for a trip that does not count against the party. Under a target it is 0 for one that does.
CREATE TEMP TABLE judged AS
WITH {if visits: visiting AS MATERIALIZED (
    SELECT rowid AS covered_no, row_id, subject, timepoints_only, copy_count,
           dense_rank() OVER (ORDER BY party, period_no, clause_no, is_own, is_covered, excuse) AS like_no
    FROM covered WHERE counts = 'visits'
),
{contract/covered_visits(visiting)},
-- For speed, one visit is judged for all that no clause can tell from it.
like_visits AS (
    SELECT covered_no, min(visit_id) AS visit_id, count(*) AS visit_count, visit_status, delay_s AS visit_delay_s, give_s
    FROM (SELECT covered_no, like_no, copy_count, visit_id, visit_status, give_s,
                 iif(subject = 'stops' AND visit_status = 'clean', delay_s, NULL) AS delay_s
          FROM covered_visits LIMIT -1 OFFSET 0)
    GROUP BY like_no, visit_status, iif(copy_count > 1, visit_id, 0), {like_visits}
),}
timed AS (
    SELECT party, period_no, clause_no, kind, subject, reads NOT NULL AS has_bands, grace_ppm, unmeasured,
           cancelled_band, unmeasured_band, absent_band, trip_key, likeness, 1 AS trip_count, copy_count, km, is_own, is_covered,
           row_id, trip_id, day, route_id, vehicle_plate, local_minute, excuse, is_witnessed, may_repeat, status, scheduled_run_s,
           iif(reads = 'departure', departure_s, arrival_s) AS delay_s,
           iif(reads = 'departure', departure_give_s, arrival_give_s) AS give_s,
           iif(reads = 'departure', is_departure_measured, is_arrival_measured) AND (grace_ppm IS NULL OR scheduled_run_s NOT NULL)
               AND NOT (subject IS 'unmeasured' AND status = 'flagged') AS is_timed,
           -- Distance and pay are for a trip that reached its end.
           may_have_run, iif(subject IN ('km', 'trip', 'km_operated'), has_arrived, has_run) AS has_run
    FROM covered
    WHERE counts <> 'visits'
    {if visits: UNION ALL
    SELECT party, period_no, clause_no, kind, subject, true, NULL, unmeasured, cancelled_band, unmeasured_band, NULL,
           iif(copy_count > 1, trip_key || ' stop ' || (visit_id % 10000000), 'visit ' || visit_id), NULL, visit_count,
           copy_count, NULL, is_own, is_covered,
           row_id, trip_id, day, route_id, vehicle_plate, local_minute, excuse, false, false, visit_status, NULL,
           visit_delay_s, give_s, visit_status = 'clean', visit_status <> 'cancelled', visit_status = 'clean'
    FROM like_visits CROSS JOIN covered ON covered.rowid = covered_no}
),
banded AS (
    SELECT *,
           -- The band that it is in wherever the truth lies, and the dearest that it could be in.
           iif(has_bands, (SELECT min(band_no) FROM contract_bands
                           WHERE clause_no = timed.clause_no
                             AND (delay_s - give_s >= from_s AND delay_s + give_s <= to_s
                                  OR outcome = 'late' AND 1000000 * (delay_s - give_s) > grace_ppm * scheduled_run_s)), NULL) AS sure_band,
           iif(has_bands AND may_have_run,
               (SELECT band_no FROM contract_bands
                WHERE clause_no = timed.clause_no AND from_s NOT NULL
                  AND (delay_s IS NULL OR delay_s + give_s >= from_s AND delay_s - give_s <= to_s
                       OR outcome = 'late' AND 1000000 * (delay_s + give_s) > grace_ppm * coalesce(scheduled_run_s, 0))
                ORDER BY amount_minor DESC, band_no DESC), NULL) AS dearest_band,
           CASE status WHEN 'cancelled' THEN cancelled_band WHEN 'absent' THEN absent_band END AS status_band
    FROM timed
    LIMIT -1 OFFSET 0
),
-- A time is too close to measure where the truth could lie either side of a band's edge.
weighed AS (
    SELECT *, coalesce(status_band, CASE WHEN is_measured THEN sure_band
                                         WHEN status NOT IN ('cancelled', 'absent')
                                         THEN coalesce(unmeasured_band, iif(unmeasured = 'against', dearest_band, NULL)) END) AS band_no
    FROM (SELECT *, is_timed AND (sure_band NOT NULL OR dearest_band IS NULL) AS is_measured FROM banded)
),
-- A trip is certain only where all its copies are this party's, under this clause, in the same band.
merged AS (
    SELECT party, period_no, clause_no, kind, subject, unmeasured, trip_key, likeness, min(row_id) AS row_id, trip_id, day, route_id, local_minute,
           delay_s, iif(min(vehicle_plate) = max(vehicle_plate), max(vehicle_plate), NULL) AS vehicle_plate, trip_count, status,
           coalesce(min(km), 0) AS km, max(km) AS most_km, max(is_own) AS is_own, max(is_witnessed) AS is_witnessed,
           iif(count(excuse) = count(*), min(excuse), NULL) AS excuse, min(is_measured) AS is_measured, max(band_no) AS band_no,
           min(is_own) AND count(*) = copy_count AND count(is_covered) > 0
               AND min(coalesce(band_no, 0)) = max(coalesce(band_no, 0)) AS is_sure,
           nullif(min(coalesce(status_band, sure_band, 0)), 0) AS best_band,
           min(has_run) AND NOT max(may_repeat) AS has_run,
           max((SELECT max(amount_minor) FROM contract_bands
                WHERE clause_no = weighed.clause_no
                  AND contract_bands.band_no IN (weighed.band_no, dearest_band, iif(has_run, NULL, cancelled_band)))) AS worst_rate
    FROM weighed
    GROUP BY period_no, clause_no, party, trip_key
)
SELECT party, period_no, clause_no, kind, subject, unmeasured, trip_key, likeness, row_id, trip_id, day, route_id, vehicle_plate, local_minute,
       iif(is_measured, delay_s, NULL) AS delay_s, trip_count, km, most_km, excuse, status, is_own, is_sure, is_witnessed,
       NOT is_measured AND status NOT IN ('cancelled', 'absent') OR NOT is_sure AND worst_rate NOT NULL AS is_unmeasured,
       iif(is_sure, band_no, NULL) AS band_no,
       (SELECT amount_minor FROM contract_bands WHERE is_sure AND clause_no = merged.clause_no AND band_no = merged.band_no) AS rate,
       (SELECT amount_minor FROM contract_bands WHERE is_sure AND clause_no = merged.clause_no AND band_no = best_band) AS best_rate,
       worst_rate,
       -- Where it is only asked whether a trip ran, one that could not be measured is taken to have.
       iif(kind = 'rate', is_own, is_sure) AND band_no IS NULL AND status <> 'cancelled'
           AND (is_measured OR status <> 'absent' AND subject IN ('operated', 'km_operated', 'km', 'trip')) AS is_good,
       is_sure AND has_run AS has_run
FROM merged;
