-- left_far_early(): how many trips left five minutes early or more.
count(*) FILTER (WHERE departure_delay_s <= -300)
