-- The visits of the trips in scope that were due to serve riders; and those of them at the stop and time asked for.
visited AS NOT MATERIALIZED (
    SELECT scoped.row_id, route_id, service_date, exception_set, direction, visit_id, stop_order, stop_id, call_no, position,
           is_timepoint, visit.status, fault, due_unix, passed_unix, delay_s, uncertainty_s,
           visit.scheduled_departure_unix AS due_out, visit.actual_departure_unix AS went_out,
           visit.scheduled_arrival_unix AS due_in, visit.actual_arrival_unix AS came_in,
           (:stops IS NULL OR stop_id IN (SELECT value FROM json_each(:stops))) IS true
               AND (:window_minutes IS NULL
                    OR (due_unix / 60 + coalesce(utc_offset_min, 0) - :window_from + 2880) % 1440 < :window_minutes) IS true
               AS is_chosen
    FROM scoped
    CROSS JOIN trip_directions AS way ON way.row_id = scoped.row_id
    CROSS JOIN stop_visits AS visit ON visit_id BETWEEN scoped.row_id * 10000000 AND scoped.row_id * 10000000 + 9999999
    WHERE (:direction IS NULL OR direction = :direction) AND (NOT :timepoints_only OR is_timepoint)
      AND visit.status IN ('clean', 'flagged', 'unmeasured', 'skipped')
),
chosen AS NOT MATERIALIZED (
    SELECT *, json_array(direction, stop_id, call_no) AS place FROM visited WHERE is_chosen
)
