-- The waivers that touch each statement.
CREATE TEMP TABLE waived AS
SELECT CAST(party AS TEXT) AS party, CAST(period_no AS INTEGER) AS period_no, group_concat(waiver_ids) AS waiver_ids
FROM (SELECT party, period_no, waiver_ids FROM covered WHERE waiver_ids NOT NULL
      UNION SELECT of_party, waived_in, exception_id FROM waiver_days WHERE of_party NOT NULL AND of_trips IS NULL)
GROUP BY 1, 2;
