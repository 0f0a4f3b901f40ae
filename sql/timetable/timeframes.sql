-- The timeframes that hold at :time_s by the stop's clock on its :date (:weekday 0 is Monday).
SELECT DISTINCT timeframe_group_id
FROM gtfs_timeframes AS t
WHERE :time_s >= coalesce(start_s, 0) AND :time_s < coalesce(end_s, 86400)
  AND coalesce(
        (SELECT exception_type = 1 FROM gtfs_calendar_dates WHERE service_date_no = t.service_no * 100000000 + :date),
        (SELECT :date BETWEEN start_date AND end_date AND weekdays >> :weekday & 1
         FROM gtfs_calendar WHERE service_no = t.service_no));
