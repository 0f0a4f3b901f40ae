-- Each of a trip's kept values.
       (SELECT json_group_array(name || '=' || value) FROM trip_values WHERE row_id = trips.row_id)
