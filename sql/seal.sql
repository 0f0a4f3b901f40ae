-- Prints the script that prints the sealed text. The seal is that text's SHA-256:
--
--     sqlite3 -readonly trips.db < seal.sql | sqlite3 -readonly trips.db | tr -d '\r' | sha256sum
--
-- `tr` is for Windows, where sqlite3 ends each line with CRLF; the text itself holds no CR.
--
-- The text is a line for each schema object by name, then each table by name with its rows in
-- key order. Values are joined by commas: NULL as nothing, an integer in decimal, and text or a
-- blob as 't' or 'b' and its bytes in hexadecimal. Only meta's 'seal' row is left out.
.headers off
.mode list
SELECT '.headers off';
SELECT '.mode list';
SELECT 'SELECT ''tripseal seal 1'';';
SELECT 'SELECT ''schema,'' || hex(type) || '','' || hex(name) || '','' || hex(tbl_name) || '','' || hex(sql)'
    || ' FROM sqlite_schema ORDER BY name, type;';

WITH
    columns AS (
        SELECT t.name AS table_name, c.cid, c.pk, printf('"%w"', c.name) AS quoted
        FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
        WHERE t.type = 'table'
    ),
    -- A window, unlike a plain aggregate, joins its values in a promised order.
    joined AS (
        SELECT DISTINCT
            table_name,
            group_concat(
                printf('CASE typeof(%s) WHEN ''null'' THEN '''' WHEN ''integer'' THEN %s'
                    || ' ELSE substr(typeof(%s), 1, 1) || hex(%s) END', quoted, quoted, quoted, quoted),
                ' || '','' || '
            ) OVER (PARTITION BY table_name ORDER BY cid
                    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS line,
            group_concat(quoted, ', ') FILTER (WHERE pk > 0)
              OVER (PARTITION BY table_name ORDER BY pk
                    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS key
        FROM columns
    )
SELECT printf('SELECT ''table,%s''; SELECT %s FROM "%w"%s ORDER BY %s;',
              hex(table_name), line, table_name,
              CASE table_name WHEN 'meta' THEN ' WHERE key IS NOT ''seal''' ELSE '' END,
              coalesce(key, 'rowid'))
FROM joined
ORDER BY table_name;
