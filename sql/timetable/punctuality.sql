-- How each of a list of runs has kept time: the export's clean trips that were matched to a run of its route, with
-- its start time and its first and last stops. A trip is late from :late_from_s.
WITH wanted AS MATERIALIZED (
    SELECT run_no, route_no, start_s,
           (SELECT stop_no FROM gtfs_stop_times WHERE stop_time_no = first_stop_time_no) AS first_stop_no,
           (SELECT stop_no FROM gtfs_stop_times WHERE stop_time_no = last_stop_time_no) AS last_stop_no
    FROM json_each(:run_nos) AS here
    CROSS JOIN gtfs_runs ON run_no = here.value
    CROSS JOIN gtfs_trips USING (trip_no)
)
SELECT wanted.run_no, count(*) AS trip_count, sum(arrival_delay_s >= :late_from_s) AS late_count,
       {percent(sum(arrival_delay_s >= :late_from_s), count(*))} AS late_pct
FROM (SELECT DISTINCT route_no FROM wanted) AS lines
CROSS JOIN gtfs_delivery ON route_date_no BETWEEN lines.route_no * 100000000 AND lines.route_no * 100000000 + 99999999
CROSS JOIN gtfs_matches AS m ON match_no BETWEEN first_match_no AND last_match_no
CROSS JOIN gtfs_runs AS run ON run.run_no = m.run_no
CROSS JOIN wanted ON wanted.route_no = lines.route_no AND wanted.start_s = run.start_s
CROSS JOIN gtfs_trips AS t ON t.trip_no = run.trip_no
CROSS JOIN trips USING (row_id)
WHERE status = 'clean'
  AND first_stop_no = (SELECT stop_no FROM gtfs_stop_times WHERE stop_time_no = first_stop_time_no)
  AND last_stop_no = (SELECT stop_no FROM gtfs_stop_times WHERE stop_time_no = last_stop_time_no)
GROUP BY wanted.run_no
HAVING trip_count >= :min_trips;
