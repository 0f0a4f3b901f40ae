-- The runs of the timetable that a witness saw from end to end. :days lists each service day's date and first instant.
witnessed AS MATERIALIZED (
    SELECT sighting_no, seen.trip_no, date, start_s, departure_unix, departure_uncertainty_s, arrival_unix, arrival_uncertainty_s,
           origin + start_s AS due_out_unix, origin + start_s + last.arrival_s - first.departure_s AS due_in_unix
    FROM (SELECT min(sighting_no) AS sighting_no FROM sources CROSS JOIN archive_trips USING (source_id)
          WHERE kind = 'witness' AND departure_unix NOT NULL AND arrival_unix NOT NULL AND NOT is_cancelled
          GROUP BY trip_no, date, start_s)
    CROSS JOIN archive_trips AS seen USING (sighting_no)
    JOIN (SELECT DISTINCT value ->> 0 AS date, value ->> 1 AS origin FROM json_each(:days)) USING (date)
    CROSS JOIN gtfs_trips USING (trip_no)
    CROSS JOIN gtfs_stop_times AS first ON first.stop_time_no = first_stop_time_no
    CROSS JOIN gtfs_stop_times AS last ON last.stop_time_no = last_stop_time_no
    WHERE seen.trip_no NOT IN (SELECT trip_no FROM gtfs_frequencies WHERE exact_times IS NOT 1)
)
