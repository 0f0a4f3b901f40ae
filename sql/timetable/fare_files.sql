-- What decides how fares are read. Fares v2 takes precedence wherever the feed has leg rules.
SELECT EXISTS (SELECT 1 FROM gtfs_files WHERE file = 'fare_leg_rules.txt' AND rows_read) AS has_v2,
       EXISTS (SELECT 1 FROM gtfs_files WHERE file = 'fare_leg_rules.txt' AND NOT imported) AS lacks_v2_tables,
       EXISTS (SELECT 1 FROM gtfs_files WHERE file IN ('fare_transfer_rules.txt', 'fare_leg_join_rules.txt'))
           AS has_change_rules,
       EXISTS (SELECT 1 FROM gtfs_faults WHERE file = 'fare_attributes.txt' AND code = 'missing_column')
           AS lacks_change_counts,
       (SELECT min(source_line) FROM gtfs_faults
        WHERE file = 'fare_leg_rules.txt' AND severity = 'exclude' AND code <> 'duplicate_row') AS excluded_rule_line;
