-- kept_value(slot): a trip's value of a kept column.
           (SELECT value FROM kept_trips JOIN kept_values ON value_no = {slot} WHERE row_id = trips.row_id) AS {slot}
