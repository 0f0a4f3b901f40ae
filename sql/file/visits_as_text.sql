-- All that a trip's visits say, as one text to compare.
       (SELECT json_group_array(json_array(stop_id, status, scheduled_departure_unix, actual_departure_unix,
                                           scheduled_arrival_unix, actual_arrival_unix))
        FROM stop_visits WHERE visit_id BETWEEN trips.row_id * 10000000 AND trips.row_id * 10000000 + 9999999 AND NOT is_repeat)
