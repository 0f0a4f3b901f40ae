-- Each other name that translations.txt gives a stop, with the stop's station if it has one.
WITH names AS MATERIALIZED (
    SELECT record_id, field_value, translation FROM gtfs_translations
    WHERE table_name = 'stops' AND field_name = 'stop_name'
), places AS NOT MATERIALIZED (
    SELECT coalesce(parent_no, stop_no) AS place_no, stop_id, stop_name FROM gtfs_stops
    WHERE coalesce(location_type, 0) <= 1
)
SELECT place_no, translation FROM places CROSS JOIN names ON record_id = stop_id
UNION
SELECT place_no, translation FROM places CROSS JOIN names ON field_value = stop_name;
