//! The versions of a timetable, and which is in force on a day.

use std::ops::RangeInclusive;

use rusqlite::Connection;

use super::rows;
use crate::error::Result;
use crate::model::clock::day_of;
use crate::model::day::Day;

/// A row of `gtfs_versions`.
#[derive(Debug, Clone)]
pub struct Version {
    pub source_id: u16,
    pub feed_version: Option<String>,
    pub first_date: Day,
    /// `None` for the latest.
    pub last_date: Option<Day>,
    pub services: RangeInclusive<u32>,
    pub trips: RangeInclusive<u32>,
}

impl Version {
    /// What stands before the names of its files, once a later version has followed it.
    pub fn file_prefix(&self) -> String {
        format!("{}/", self.first_date)
    }
}

/// In order of time. It is empty where the file holds one feed, or none.
#[derive(Debug, Default)]
pub struct Versions(Vec<Version>);

impl Versions {
    pub fn read(connection: &Connection) -> Result<Self> {
        if !connection.table_exists(None, "gtfs_versions")? {
            return Ok(Self::default());
        }
        let query = "SELECT source_id, feed_version, first_date, last_date, first_service_no, last_service_no,
                            first_trip_no, last_trip_no
                     FROM gtfs_versions ORDER BY version_no";
        Ok(Self(rows(connection, query, [], |row| {
            let no_date = rusqlite::Error::InvalidColumnIndex(2);
            Ok(Version {
                source_id: row.get(0)?,
                feed_version: row.get(1)?,
                first_date: day_of(row.get(2)?).ok_or(no_date)?,
                last_date: row.get::<_, Option<i64>>(3)?.and_then(day_of),
                services: row.get(4)?..=row.get(5)?,
                trips: row.get(6)?..=row.get(7)?,
            })
        })?))
    }

    pub fn all(&self) -> &[Version] {
        &self.0
    }

    /// The number of the one in force on `day`, or with no day of the latest. One feed is number 1.
    pub fn number_on(&self, day: Option<Day>) -> usize {
        let has_begun = |version: &Version| day.is_none_or(|day| version.first_date <= day);
        self.0.partition_point(has_begun).max(1)
    }

    pub fn number_of_trip(&self, trip_no: u32) -> usize {
        1 + (self.0).partition_point(|version| *version.trips.end() < trip_no)
    }

    /// The numbers of the services of a version.
    pub fn services(&self, number: usize) -> RangeInclusive<u32> {
        let version = number.checked_sub(1).and_then(|place| self.0.get(place));
        version.map_or(1..=u32::MAX, |version| version.services.clone())
    }
}
