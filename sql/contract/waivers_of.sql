-- waivers_of(day, trip_id, vehicle, route, minute): the waivers whose scope holds a trip, whatever their party and clause.
waiver_days
WHERE waived_on = {day} AND (of_route IS NULL OR of_route = lower({route})) AND (of_vehicle IS NULL OR of_vehicle = lower({vehicle}))
  AND (of_trips IS NULL OR instr(of_trips, ';' || lower({trip_id}) || ';'))
  AND (for_minutes IS NULL OR ({minute} - since_minute + 1440) % 1440 < for_minutes)
