-- :party's trips by route or by vehicle: what they earned at the plain rates, and were charged before any cap.
WITH own AS (
    SELECT iif(:by = 'route', route_id, vehicle_plate) AS key, judged.kind, judged.subject, is_own, status, excuse, rate, trip_count,
           is_good * iif(judged.subject = 'km', km, 1000) * coalesce(named.rate_minor, terms.rate_minor) AS earned_thousandths
    FROM judged LEFT JOIN contract_clauses AS terms USING (clause_no) LEFT JOIN contract_rates AS named USING (clause_no, party)
    WHERE party = :party AND judged.subject IS NOT 'bus_day'
)
SELECT 'split.*' AS part, key, sum(kind = 'all' AND is_own AND status <> 'absent') AS trip_count,
       (sum(earned_thousandths) + 500) / 1000 AS earned_minor,
       coalesce(sum(rate) FILTER (WHERE kind = 'trip_charge'), 0) AS charged_minor,
       coalesce(sum(rate) FILTER (WHERE kind = 'trip_charge' AND excuse IS NULL), 0) AS unexcused_minor,
       sum(kind = 'target' AND rate NOT NULL) AS against_target_count
FROM own
GROUP BY key
ORDER BY charged_minor DESC, against_target_count DESC, key;
