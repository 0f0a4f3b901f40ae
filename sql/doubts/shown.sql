-- The routes or parties that have a row among those asked about.
WITH {scoped},
{tallied}
SELECT DISTINCT 'a search for doubts' AS part, key FROM tallied WHERE key NOT NULL;
