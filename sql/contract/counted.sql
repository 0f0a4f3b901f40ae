-- What counts for and against each line in each view. Units are thousandths of a km, a trip or a bus-day.
-- A view is left out where it cannot differ from the one that it follows.
CREATE TEMP TABLE counted AS
WITH {contract/views},
marks AS MATERIALIZED (
    SELECT {contract/line_key()}, max(is_doubtful) AS has_doubt, max(excuse NOT NULL) AS has_excuse
    FROM (SELECT *, is_wait OR status <> 'clean' OR is_unmeasured OR NOT is_sure AS is_doubtful FROM tallied)
    WHERE clause_no > 0 AND (is_doubtful OR excuse NOT NULL)
    GROUP BY party, period_no, clause_no
)
SELECT party, period_no, clause_no, view, sees, excuses,
       sum(trip_count * is_in) AS covered_count, sum(trip_count * is_unmeasured) AS unmeasured_count,
       sum(trip_count * is_in * is_met) AS met_count, sum(trip_count * is_in * (own_rate NOT NULL)) AS against_count,
       sum(coalesce(km, 1000 * trip_count) * is_in * is_met) AS met,
       sum(coalesce(iif(sees = 'worst', most_km, km), 1000 * trip_count) * is_in * (own_rate NOT NULL)) AS against,
       coalesce(sum(trip_count * is_in * own_rate), 0) AS charges,
       json_group_array(json_array(band_no, trip_count)) FILTER (WHERE sees = 'firm' AND is_in AND band_no NOT NULL) AS bands,
       NULL AS exception_ids
FROM (SELECT *, is_earned OR NOT (excuses AND excuse NOT NULL) AS is_in,
             CASE sees WHEN 'firm' THEN rate WHEN 'best' THEN best_rate ELSE worst_rate END AS own_rate,
             -- An exception releases what a trip earned.
             CASE WHEN sees = 'firm' OR is_earned AND (sees = 'best' OR excuses AND excuse NOT NULL) THEN is_good
                  WHEN sees = 'best' THEN is_good_at_best ELSE is_good_at_worst END AS is_met
      FROM tallied LEFT JOIN marks USING (party, period_no, clause_no) CROSS JOIN views
      WHERE clause_no > 0 AND ((has_doubt OR sees = 'firm') AND (has_excuse OR NOT excuses) {if rates: OR true}))
GROUP BY party, period_no, clause_no, view
{if buses: UNION ALL
SELECT party, period_no, clause_no, view, sees, excuses, 0, unsure, 0, short, 0, 0, short * amount_minor,
       iif(short > 0, json_array(json_array(1, short)), NULL), exception_ids
FROM (SELECT *, iif(sees = 'worst', iif(excuses, unexcused_worst, worst), iif(excuses, unexcused, firm)) AS short, worst - firm AS unsure
      FROM (SELECT party, period_no, clause_no, sum(short_count) AS firm, sum(unexcused_count) AS unexcused,
                   sum(worst_count) AS worst, sum(unexcused_worst_count) AS unexcused_worst,
                   group_concat(DISTINCT excuse) FILTER (WHERE short_count > 0) AS exception_ids
            FROM shortfalls GROUP BY party, period_no, clause_no)
      CROSS JOIN views)
JOIN contract_bands USING (clause_no)};
