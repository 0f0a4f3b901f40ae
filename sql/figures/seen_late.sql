-- Flagged trips that cannot have been on time.
seen_late AS MATERIALIZED (
    SELECT key, key_2, key_3, count(*) AS seen_late
    FROM ({figures/sound_arrivals(EXISTS (SELECT 1 FROM tallied WHERE status = 'flagged' AND late_count > 0))})
    WHERE arrived_late
    GROUP BY key, key_2, key_3
)
