-- Rows that name no bus, and have the very times of another row of their route that does. Each may be a copy of it.
CREATE TEMP TABLE echoes AS
WITH {scoped}
SELECT row_id FROM scoped
WHERE vehicle_plate IS NULL AND device_id IS NULL AND status = 'clean'
  AND (route_id, scheduled_arrival_unix, actual_arrival_unix) IN (
      SELECT route_id, scheduled_arrival_unix, actual_arrival_unix FROM scoped
      WHERE coalesce(vehicle_plate, device_id) NOT NULL AND status = 'clean');
