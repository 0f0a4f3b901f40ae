-- trip_count(): rows that contest one id are one trip where they agree on its scheduled times.
count(*) - count(conflict_group)
               + count(DISTINCT json_array(conflict_group, local_minute, scheduled_run_s)) FILTER (WHERE conflict_group NOT NULL)
