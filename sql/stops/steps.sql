-- Which stop follows which.
WITH {scoped},
{visited},
{stepped}
SELECT DISTINCT 'the order of the stops' AS part, key FROM stepped;
