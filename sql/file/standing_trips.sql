-- Every row that stands for a trip, in an order that two files share, for `diff`; or those on a JSON list of dates.
SELECT coalesce(service_date, '') AS day, {if chosen: lower}(coalesce(trip_id, '')) AS id,
       trip_id, route_id, status, arrival_delay_s, vehicle_plate, device_id, booked_seats,
       scheduled_departure_unix, actual_departure_unix, scheduled_arrival_unix, actual_arrival_unix,
       {visits} AS visits,
       {kept_values} AS kept_value_list, row_id
FROM trips
WHERE status NOT IN ('duplicate', 'superseded')
  AND (?1 IS NULL OR day IN (SELECT value FROM json_each(?1)))
{if chosen: AND row_id IN (SELECT value FROM json_each(?2))
ORDER BY day, id, row_id};
