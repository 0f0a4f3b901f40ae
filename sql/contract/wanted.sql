-- wanted(condition): those of the party's trips that meet it.
{contract/party_trips},
-- SQLite takes a window's result for one row and will not index it, so such a step ends in a GROUP BY that merges nothing.
like_days AS MATERIALIZED (
    SELECT * FROM (SELECT day AS service_date, period_no, min(day) OVER (PARTITION BY clause_list) AS like_day
                   FROM (SELECT day, period_no, group_concat(clause_no) AS clause_list FROM in_force GROUP BY day))
    GROUP BY service_date
),
-- For speed, trips that no clause can tell apart share a `likeness`, and one of them is judged for all.
-- A trip with none is judged on its own.
wanted AS NOT MATERIALIZED (
    SELECT row_id, party, period_no, service_date, vehicle_plate, {km} AS km,
           iif({is_single} OR conflict_group NOT NULL OR row_id IN (SELECT kept_row_id FROM rivals UNION SELECT row_id FROM echoes)
               {if waivers: OR EXISTS (SELECT 1 FROM {contract/waivers_of(service_date, trip_id, vehicle_plate, route_id, local_minute)}
                                       AND coalesce(of_party = party, true))}, NULL, json_array(
               like_day, exception_set, {classes},
               -- The first test only saves time.
               iif(EXISTS (SELECT 1 FROM party_days WHERE party IS NULL) AND party IS NULL, json_array(period_no, vehicle_plate, route_id), NULL),
               iif(status = 'clean' AND actual_departure_unix NOT NULL AND scheduled_departure_unix NOT NULL, NULL, json_array(
                   status, declared, actual_departure_unix IS NULL, actual_arrival_unix IS NULL,
                   (SELECT group_concat(code || quote(column_name)) FROM flags WHERE row_id = trips.row_id))))) AS likeness
    FROM party_trips AS trips CROSS JOIN like_days USING (service_date) {if kept_trips: LEFT JOIN kept_trips AS kept USING (row_id)}
    WHERE {condition}
      AND (:party IS NULL OR coalesce(party = :party, true) OR conflict_group NOT NULL OR row_id IN (SELECT kept_row_id FROM rivals))
    -- Here and below, this keeps SQLite from working a column out again wherever it is named.
    LIMIT -1 OFFSET 0
)
