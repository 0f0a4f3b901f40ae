-- Whether any row of the file had its UTC offset assumed.
SELECT EXISTS (SELECT 1 FROM flags WHERE code = 'assumed_offset');
