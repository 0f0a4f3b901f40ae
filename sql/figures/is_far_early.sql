-- is_far_early(): the trip left and arrived 25 minutes early or, with no departure time, arrived 55 minutes early.
arrival_delay_s <= -1500 AND coalesce(departure_delay_s <= -1500, arrival_delay_s <= -3300)
