-- How many rows of one file of the feed were kept; NULL if it is absent or was not imported.
SELECT max(rows_kept) AS rows_kept FROM gtfs_files WHERE file = :file;
