-- A page of rows in full, each with its flags, its source and the row that stands for it, if any.
WITH {scoped},
page AS (SELECT row_id FROM scoped ORDER BY {order} LIMIT :limit OFFSET :offset)
SELECT :part AS part, row_id AS key, trip_id, service_date, route_id, status, vehicle_plate, device_id,
       scheduled_departure_unix, actual_departure_unix, scheduled_arrival_unix, actual_arrival_unix,
       utc_offset_min, arrival_delay_s,
       {minutes(arrival_delay_s)} AS arrival_delay_min,
       {minutes(departure_delay_s)} AS departure_delay_min,
       CASE WHEN status = 'clean' THEN arrival_delay_s >= (SELECT late_from_s FROM policy) END AS is_late,
       booked_seats, capacity, repaired,
       sources.name AS source, source_line,
       -- The rules come from the file, so that an old file explains itself in its own terms.
       CASE WHEN first_flag NOT NULL
            THEN (SELECT json_group_array(json_array(flag_no, code, column_name, raw_text, explanation))
                  FROM flags LEFT JOIN rules USING (code) WHERE flags.row_id = trips.row_id) END AS flag_rows,
       CASE WHEN exception_set
            THEN (SELECT json_group_array(exception_id) FROM exception_sets AS sets
                  WHERE sets.exception_set = trips.exception_set) END AS exception_id_list,
       CASE WHEN status IN ('duplicate', 'superseded') THEN (
           SELECT json_object('row_id', kept.row_id, 'trip_id', kept.trip_id, 'delay_s', kept.arrival_delay_s,
                              'source', name, 'source_line', kept.source_line)
           FROM trips AS kept JOIN sources USING (source_id)
           WHERE kept.row_id = coalesce((SELECT kept_row_id FROM duplicates WHERE row_id = trips.row_id),
                                        (SELECT by_row_id FROM corrections WHERE row_id = trips.row_id))
       ) END AS kept{kept_values}
FROM page CROSS JOIN trips USING (row_id) CROSS JOIN sources USING (source_id)
LEFT JOIN (SELECT row_id, flag_no AS first_flag FROM flags WHERE flag_no = 1) USING (row_id)
{kept_joins}
ORDER BY {order};
