-- The timeframes that hold at :time_s by the stop's clock on its :date (:weekday 0 is Monday).
SELECT DISTINCT timeframe_group_id
FROM gtfs_timeframes AS t
WHERE :time_s >= coalesce(start_s, 0) AND :time_s < coalesce(end_s, 86400)
  AND {runs_on(t.service_no, :date, :weekday)};
