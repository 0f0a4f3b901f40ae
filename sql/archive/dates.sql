-- The first and last service day on which an archive shows a trip.
SELECT 'for the dates' AS part, min(date) AS first_date, max(date) AS last_date FROM archive_trips;
