-- Who ran what in each period. It is read only where some trip's party or period must be told from it.
CREATE TEMP TABLE runners AS
WITH {contract/party_trips}
SELECT DISTINCT period_no, party, route_id, vehicle_plate, source_id
FROM (SELECT 1 WHERE EXISTS (SELECT 1 FROM party_days WHERE party IS NULL) {if timetable: OR true} {if undated: OR true}
                    {if waits: OR true}
                    {if not_in_service: OR EXISTS (SELECT 1 FROM scoped WHERE status = 'not_in_service' AND key IS NULL)} LIMIT 1)
CROSS JOIN party_trips CROSS JOIN days USING (service_date);
