-- Each line is worked out on what is certain, at best and at worst, and again after exceptions.
views AS MATERIALIZED (
    SELECT column1 AS view, column2 AS sees, column3 AS excuses
    FROM (VALUES ('official', 'firm', false), ('least', 'best', false), ('most', 'worst', false),
                 ('after_exceptions', 'firm', true), ('most_after_exceptions', 'worst', true))
    WHERE NOT excuses OR EXISTS (SELECT 1 FROM exceptions) {if waivers: OR true}
)
