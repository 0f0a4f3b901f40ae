-- The middle and the spread of each set of `samples`. p10 and p90 are to the nearest second.
ranked AS (
    SELECT kind, key, seconds, visits,
           sum(visits) OVER (PARTITION BY kind, key ORDER BY seconds ROWS UNBOUNDED PRECEDING) AS through
    FROM samples
    WHERE seconds NOT NULL
),
sizes AS MATERIALIZED (SELECT kind, key, sum(visits) AS total FROM samples WHERE seconds NOT NULL GROUP BY kind, key),
quantiles AS MATERIALIZED (
    SELECT kind, key, total, max(seconds) AS max_s,
           {percentile(seconds, visits, 50)} / 100.0 AS median_s,
           {rounded({percentile(seconds, visits, 10)}, 100)} AS p10_s,
           {rounded({percentile(seconds, visits, 90)}, 100)} AS p90_s
    FROM ranked JOIN sizes USING (kind, key)
    GROUP BY kind, key
)
