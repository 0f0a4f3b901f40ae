-- Trips and visits, counted by what they do under each clause.
-- Distances are in metres. A trip with none earns nothing, and at worst is as long as any.
CREATE TEMP TABLE tallied AS
WITH
-- No trip can be both late and cancelled, so only the dearer is held: `overlap` is the other.
overlapping AS (
    SELECT *, iif(clause_no = 0, min(
                  sum(worst_rate - coalesce(rate, 0))
                      FILTER (WHERE is_held AND subject IN ('late_arrival', 'late_departure', 'early_departure')) OVER one_trip,
                  sum(worst_rate) FILTER (WHERE is_held AND subject = 'cancelled' AND (rate IS NULL OR clause_no NOT IN (
                      SELECT clause_no FROM contract_clauses WHERE coalesce(cap_minor, cap_ppm) NOT NULL))) OVER one_trip), NULL) AS overlap
    FROM (SELECT *, excuse IS NULL AND unmeasured <> 'apart' AS is_held FROM judged WHERE subject IS NOT 'bus_day')
    WINDOW one_trip AS (PARTITION BY party, period_no, trip_key)
),
-- A trip that is sure to cost nothing under a charge need not be counted there.
outcomes AS MATERIALIZED (
    SELECT *, CAST(coalesce(likeness, '') AS TEXT) AS like_key
    FROM (SELECT *, dense_rank() OVER (ORDER BY clause_no, status, is_own, is_sure, is_witnessed, is_unmeasured, overlap, excuse,
                                                band_no, best_rate, worst_rate, is_good, has_run) AS outcome_no
          FROM overlapping
          WHERE kind <> 'trip_charge' OR worst_rate NOT NULL OR is_unmeasured)
    GROUP BY clause_no, party, period_no, trip_key
),
-- Only the number of an outcome goes through the sort, as there may be millions of pairs.
summed AS (
    SELECT coalesce(alike.party, own.party) AS party, coalesce(alike.period_no, own.period_no) AS period_no, outcome_no,
           sum(coalesce(alike.trip_count, own.trip_count)) AS trip_count, sum(coalesce(alike.km, own.km)) AS km,
           sum(coalesce(alike.km, most_km, coalesce(alike.trip_count, 1) * {most_km})) AS most_km
    FROM (SELECT likeness, party, period_no, trip_count, km FROM alike UNION ALL SELECT '', NULL, NULL, NULL, NULL LIMIT -1 OFFSET 0) AS alike
    CROSS JOIN outcomes AS own ON like_key = alike.likeness
    GROUP BY 3, 2, 1
)
SELECT summed.party, summed.period_no, clause_no,
       kind = 'rate' AS is_earned, subject = 'excess_wait' AS is_wait, status, is_own, is_sure, is_witnessed, is_unmeasured,
       overlap, excuse, band_no, rate, best_rate, worst_rate, is_good,
       status <> 'cancelled' AND (status <> 'absent' OR is_good) AND best_rate IS NULL AS is_good_at_best,
       iif(kind = 'rate' AND unmeasured = 'apart', is_good, has_run AND worst_rate IS NULL) AS is_good_at_worst, summed.trip_count,
       iif(subject LIKE 'km%', summed.km, NULL) AS km, iif(subject LIKE 'km%', summed.most_km, NULL) AS most_km
FROM summed CROSS JOIN (SELECT * FROM outcomes GROUP BY outcome_no) USING (outcome_no);
