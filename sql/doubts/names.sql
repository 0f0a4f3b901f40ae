-- The routes, vehicles or kept values, by the numbers that trip_packs has for them.
SELECT 'a search for doubts' AS part, {columns} FROM {table};
