-- What the program sums for itself where the visits are many. They come by route, date, trip and stop, as the joins read them.
WITH {scoped},
{stops/visited}
SELECT row_id, route_id, service_date, direction, stop_id, call_no, stop_order, position, status, is_chosen,
       due_unix, passed_unix, due_in, due_out, came_in, went_out
FROM visited;
