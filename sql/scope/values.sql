-- The values that a filter can take.
SELECT 'the values of a filter' AS part, {column} AS value FROM {table};
