//! Whether a service runs on a date.

use foldhash::HashMap;
use rusqlite::Connection;

use crate::model::clock::DATE_SPAN;
use crate::store::proof::mismatch::Proved;
use crate::store::proof::scan::each_row;

#[derive(Default)]
pub struct Calendar {
    /// By service number.
    weekly: HashMap<i64, Weekly>,
    /// By `service_date_no`: whether the service is added on that date, or removed.
    is_added: HashMap<i64, bool>,
}

struct Weekly {
    weekdays: u8,
    start_date: i64,
    end_date: i64,
}

#[derive(Clone, Copy)]
pub struct ServiceDay {
    /// YYYYMMDD.
    pub date: i64,
    /// 0 for Monday.
    pub weekday: usize,
}

impl Calendar {
    pub fn read(connection: &Connection) -> Proved<Self> {
        let mut calendar = Self::default();
        let columns = "service_no, weekdays, start_date, end_date";
        each_row(connection, "gtfs_calendar", columns, |row| {
            let weekly = Weekly {
                weekdays: row.get(1)?,
                start_date: row.get(2)?,
                end_date: row.get(3)?,
            };
            calendar.weekly.insert(row.get(0)?, weekly);
            Ok(())
        })?;
        let columns = "service_date_no, exception_type = 1";
        each_row(connection, "gtfs_calendar_dates", columns, |row| {
            calendar.is_added.insert(row.get(0)?, row.get(1)?);
            Ok(())
        })?;
        Ok(calendar)
    }

    pub fn runs(&self, service_no: u32, day: ServiceDay) -> bool {
        let service_no = i64::from(service_no);
        match self.is_added.get(&(service_no * DATE_SPAN + day.date)) {
            Some(&is_added) => is_added,
            None => self.weekly.get(&service_no).is_some_and(|weekly| {
                (weekly.start_date..=weekly.end_date).contains(&day.date)
                    && weekly.weekdays >> day.weekday & 1 == 1
            }),
        }
    }
}
