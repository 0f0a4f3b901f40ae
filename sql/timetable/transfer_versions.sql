-- The version that each transfer rule is of, where there are several.
SELECT version_no FROM gtfs_transfer_versions ORDER BY transfer_no;
