//! Which services run on which days.

use foldhash::HashMap;
use rusqlite::Connection;
use serde::Deserialize;

use crate::model::clock::{date_number, day_of};
use crate::model::day::{DateRange, Day};
use crate::store::row;
use crate::store::rows;

/// The whole calendar. The tools ask the sealed tables one day at a time, by sql/common/runs_on.sql.
pub struct Calendar {
    weekly: HashMap<u32, Weekly>,
    /// Whether a service is added or removed on a date.
    changes: HashMap<(u32, i64), bool>,
}

#[derive(Deserialize)]
struct Weekly {
    weekdays: u8,
    start_date: i64,
    end_date: i64,
}

impl Calendar {
    /// Leaves out the services that no trip uses.
    pub fn read(connection: &Connection) -> rusqlite::Result<Self> {
        let query = "SELECT service_no, weekdays, start_date, end_date FROM gtfs_calendar
                     WHERE service_no IN (SELECT service_no FROM gtfs_patterns)";
        let weekly = rows(connection, query, [], |row| {
            Ok((row.get(0)?, row::read(row)?))
        })?;
        let query = "SELECT service_date_no / 100000000, service_date_no % 100000000, exception_type = 1
                     FROM gtfs_calendar_dates WHERE service_date_no / 100000000 IN (SELECT service_no FROM gtfs_patterns)";
        let changes = rows(connection, query, [], |row| {
            Ok(((row.get(0)?, row.get(1)?), row.get(2)?))
        })?;
        Ok(Self {
            weekly: weekly.into_iter().collect(),
            changes: changes.into_iter().collect(),
        })
    }

    pub fn runs(&self, service_no: u32, day: Day) -> bool {
        let date = date_number(day);
        self.changes
            .get(&(service_no, date))
            .copied()
            .unwrap_or_else(|| {
                self.weekly.get(&service_no).is_some_and(|weekly| {
                    (weekly.start_date..=weekly.end_date).contains(&date)
                        && weekly.weekdays >> day.weekday() & 1 == 1
                })
            })
    }

    /// From the first date that the calendar speaks for to the last. A day off inside it is an
    /// answer (nothing runs); a date outside it is not.
    pub fn dates(&self) -> Option<DateRange> {
        let in_use = self.weekly.values().filter(|weekly| weekly.weekdays != 0);
        let added = self
            .changes
            .iter()
            .filter(|&(_, &is_added)| is_added)
            .map(|((_, date), _)| *date);
        let ends: Vec<i64> = in_use
            .flat_map(|weekly| [weekly.start_date, weekly.end_date])
            .chain(added)
            .collect();
        Some(DateRange {
            from: day_of(*ends.iter().min()?)?,
            to: day_of(*ends.iter().max()?)?,
        })
    }
}
