-- Which stop follows which.
WITH {scoped},
{stops/visited},
{tallied}
SELECT DISTINCT 'the order of the stops' AS part, key FROM steps ORDER BY key;
