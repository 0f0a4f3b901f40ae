-- Works the figures out from the `trips` table, and compares each with the one that tripseal gave, in expected/.
-- Run it in the pack's folder:  sqlite3 -readonly trips.db < checks/figures.sql
.bail on
.headers off
.mode list
.parameter init
CREATE TEMP TABLE computed (part, row);
CREATE TEMP TABLE expected (part, row);
{% for table in tables %}

-- expected/{{ table.name }}.json, by sql/{{ table.file }}
DELETE FROM temp.sqlite_parameters;
{{ table.settings }}DROP TABLE IF EXISTS temp.result;
CREATE TEMP TABLE result AS
{{ table.statement }}INSERT INTO computed SELECT '{{ table.name }}', json_object('key', {{ table.key }}{% for column in table.columns %},
                         '{{ column }}', {{ column }}{% endfor %})
FROM result WHERE part = '{{ table.part }}' AND {{ table.key }} IS NOT NULL;
INSERT INTO expected SELECT '{{ table.name }}', value FROM json_each(CAST(readfile('expected/{{ table.name }}.json') AS TEXT));
{% endfor %}

-- One row for each figure, from each side. A figure agrees when both sides give it once, with one value.
-- Subjects are compared as JSON, because as text SQLite would cut an id at a NUL.
CREATE TEMP TABLE compared AS
SELECT part, row -> 'key' AS subject, cell.key AS figure,
       max(cell.value) FILTER (WHERE side = 'computed') AS computed,
       max(cell.value) FILTER (WHERE side = 'expected') AS expected,
       count(*) = 2 AND count(DISTINCT side) = 2 AS is_on_both_sides
FROM (SELECT 'computed' AS side, * FROM computed UNION ALL SELECT 'expected', * FROM expected), json_each(row) AS cell
WHERE cell.key <> 'key'
GROUP BY 1, 2, 3;
CREATE TEMP TABLE differing AS SELECT * FROM compared WHERE NOT is_on_both_sides OR computed IS NOT expected;

SELECT printf('DIFFERS: %s %s %s is %s in trips.db and %s in expected/',
              part, subject, figure, quote(computed), quote(expected))
FROM differing;
SELECT printf('%d figures compared, %d differ', (SELECT count(*) FROM compared), (SELECT count(*) FROM differing));

-- Ends the shell with an error if any does.
CREATE TEMP TABLE outcome (differing CONSTRAINT every_figure_agrees CHECK (differing = 0));
INSERT INTO outcome SELECT count(*) FROM differing;
