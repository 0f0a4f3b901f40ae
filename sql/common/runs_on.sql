-- runs_on(service, date, weekday): whether a service of the timetable runs on a date, written as 20260615.
-- Weekday 0 is Monday. A date that calendar_dates lists overrides the calendar. It is NULL where neither has the service.
coalesce(
        (SELECT exception_type = 1 FROM gtfs_calendar_dates WHERE service_date_no = {service} * 100000000 + {date}),
        (SELECT {date} BETWEEN start_date AND end_date AND weekdays >> ({weekday}) & 1 FROM gtfs_calendar WHERE service_no = {service}))
