-- The days with no row, for the network (a NULL party) and for each party, from its first day to the file's last.
-- The keys are the day and the party. A day counts only where its weekday has rows in half of the weeks that have any.
-- With one week to go by, Monday to Friday go together.
WITH RECURSIVE {scoped},
tallied AS MATERIALIZED (SELECT key, key_2 FROM scoped GROUP BY key, key_2),
present AS MATERIALIZED (
    SELECT party, unixepoch(key) / 86400 + 3 AS day_no
    FROM (SELECT DISTINCT NULL AS party, key FROM tallied UNION ALL SELECT key_2, key FROM tallied WHERE key_2 NOT NULL)
    WHERE key NOT NULL
),
habits AS MATERIALIZED (
    SELECT party, min(day_no) AS first_no, count(DISTINCT day_no / 7) AS week_count, max(day_no % 7 < 5) AS runs_on_weekdays,
           json_array(sum(day_no % 7 = 0), sum(day_no % 7 = 1), sum(day_no % 7 = 2), sum(day_no % 7 = 3),
                      sum(day_no % 7 = 4), sum(day_no % 7 = 5), sum(day_no % 7 = 6)) AS by_weekday
    FROM present
    GROUP BY party
),
asked (day_no) AS (
    SELECT unixepoch(:first_day) / 86400 + 3
    UNION ALL
    SELECT day_no + 1 FROM asked WHERE day_no < unixepoch(:last_day) / 86400 + 3
),
missing AS (
    SELECT party, day_no
    FROM habits CROSS JOIN asked
    WHERE day_no > first_no
      AND (2 * (by_weekday ->> (day_no % 7)) >= week_count OR week_count = 1 AND day_no % 7 < 5 AND runs_on_weekdays)
    EXCEPT
    SELECT party, day_no FROM present
)
SELECT :part AS part, party, date((day_no - 3) * 86400, 'unixepoch') AS day
FROM missing
ORDER BY party, day_no;
