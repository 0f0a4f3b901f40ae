-- The rows that replaced an earlier export's.
SELECT 'a search for doubts' AS part, by_row_id FROM corrections;
