-- The rows that an answer must disclose. The keys are exception_set and offset_mark.
WITH {scoped},
{tallied}
SELECT 'for the caveats' AS part,
       coalesce(sum(row_count * (key_2 = 1)), 0) AS repaired_count,
       coalesce(sum(row_count * (key_2 = 2)), 0) AS assumed_count,
       coalesce(sum(row_count * (status = 'superseded')), 0) AS superseded_count,
       coalesce(sum(late_count * (status = 'superseded')), 0) AS late_superseded_count,
       coalesce(sum(row_count * (status = 'not_in_service')), 0) AS not_in_service_count,
       coalesce(sum(late_count * (status = 'not_in_service')), 0) AS late_not_in_service_count,
       json_group_array(DISTINCT key) FILTER (WHERE key NOT NULL) AS exception_sets
FROM tallied;
