-- Rows by key and status.
tallied AS (
    SELECT false AS is_total, key, key_2, key_3, status,
           count(*) AS row_count, count(*) FILTER (WHERE arrived_late) AS late_count,
           -- Rows that contest one id are one trip where they agree on its scheduled times.
           count(*) - count(conflict_group)
               + count(DISTINCT conflict_group || ' ' || quote(local_minute) || ' ' || quote(scheduled_run_s))
                     FILTER (WHERE conflict_group NOT NULL) AS trip_count
    FROM scoped
    GROUP BY {each_key} status
)
