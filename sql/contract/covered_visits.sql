-- covered_visits(trips): the visits to stops of some rows of `covered`.
covered_visits AS NOT MATERIALIZED (
    SELECT trip.*, visit_id, stop_order, stop_id, call_no, position, due_unix, passed_unix, visit.delay_s,
           coalesce(uncertainty_s, 0) AS give_s,
           CASE iif(fault = 'headway_only', 'clean', visit.status) WHEN 'clean' THEN 'clean' WHEN 'skipped' THEN 'cancelled' ELSE 'flagged' END AS visit_status
    FROM {trips} AS trip
    CROSS JOIN stop_visits AS visit ON visit_id BETWEEN trip.row_id * 10000000 AND trip.row_id * 10000000 + 9999999
    WHERE visit.status IN ('clean', 'flagged', 'unmeasured', 'skipped') AND (is_timepoint OR NOT timepoints_only)
)
