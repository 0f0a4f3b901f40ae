-- All the rows, the clean trips and the late ones.
WITH {scoped},
{tallied}
SELECT :part AS part, coalesce(sum(row_count), 0) AS row_count,
       coalesce(sum(row_count * (status = 'clean')), 0) AS trip_count,
       coalesce(sum(late_count * (status = 'clean')), 0) AS late_count
FROM tallied;
