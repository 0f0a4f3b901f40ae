-- list_percentile(list, pct): that percentile of a JSON list, in hundredths.
(SELECT {percentile(value, 1, pct)}
            FROM (SELECT value, {pct} AS pct, row_number() OVER (ORDER BY value) AS through, count(*) OVER () AS total
                  FROM json_each({list}) WHERE value NOT NULL))
