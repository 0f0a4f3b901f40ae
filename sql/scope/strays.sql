-- Flagged rows that lack a route or a date, and that no filter rules out. One with no key could have any.
strays AS MATERIALIZED (
    SELECT {key} AS key, ({filters}) IS NULL AS is_outside,
           sum(coalesce(arrival_delay_s >= sealed_late_from_s, true) OR NOT {figures/arrival_stands(stray.row_id)}) AS may_be_late,
           sum(coalesce(arrival_delay_s < sealed_late_from_s, true) OR NOT {figures/arrival_stands(stray.row_id)}) AS may_be_on_time
    FROM (SELECT sealed_late_from_s FROM policy WHERE EXISTS (SELECT 1 FROM unplaced)) CROSS JOIN (
    {scope/described({stray_runs})}
    ) AS stray
    WHERE status = 'flagged' AND (route_id IS NULL OR service_date IS NULL) AND ({filters}) IS NOT false
    GROUP BY 1, 2
)
