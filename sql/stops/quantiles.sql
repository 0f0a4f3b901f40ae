-- The middle and the spread of each set of `samples`. A tenth of the visits are at or below p10, and nine tenths p90.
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
           {reached(seconds, 10)} AS p10_s, {reached(seconds, 90)} AS p90_s
    FROM ranked JOIN sizes USING (kind, key)
    GROUP BY kind, key
)
