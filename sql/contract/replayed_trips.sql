-- Hides the file's trips from the steps that follow. Of two columns with one name, the first is read.
CREATE TEMP VIEW trips AS
SELECT scheduled_departure_unix + coalesce(later_s, 0) AS scheduled_departure_unix,
       scheduled_arrival_unix + coalesce(later_s + longer_s, 0) AS scheduled_arrival_unix,
       (local_minute + coalesce(later_s, 0) / 60) % 1440 AS local_minute,
       departure_delay_s + coalesce(moved_s - later_s, 0) AS departure_delay_s,
       arrival_delay_s + coalesce(moved_s - later_s - longer_s, 0) AS arrival_delay_s,
       sealed.*
FROM main.trips AS sealed LEFT JOIN replayed USING (row_id);
