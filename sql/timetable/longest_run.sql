-- How long the longest run of the feed takes.
SELECT coalesce(max(end_s - start_s), 0) AS longest_s FROM gtfs_runs;
