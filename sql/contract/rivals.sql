-- Duplicates that say something else than the row that stands for them, unless that row is a correction.
CREATE TEMP TABLE rivals AS
SELECT copy.row_id, kept_row_id, kept.service_date, kept.status
FROM duplicates CROSS JOIN trips AS copy USING (row_id) CROSS JOIN trips AS kept ON kept.row_id = kept_row_id
WHERE kept.service_date BETWEEN :from_date AND :last_date AND kept.status IN ('clean', 'flagged', 'cancelled')
  AND NOT (copy.source_id < kept.source_id AND (SELECT value FROM meta WHERE key = 'corrections') = 'later-wins')
  AND (copy.vehicle_plate <> kept.vehicle_plate OR copy.device_id <> kept.device_id
       OR copy.arrival_delay_s <> kept.arrival_delay_s OR copy.departure_delay_s <> kept.departure_delay_s
       OR (SELECT group_concat(name || '=' || value) FROM trip_values WHERE row_id = copy.row_id)
          IS NOT (SELECT group_concat(name || '=' || value) FROM trip_values WHERE row_id = kept.row_id));
