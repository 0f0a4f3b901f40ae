//! Where and when each trip goes, by `gtfs_stop_times`. Reading that also proves each trip's range of it.
//!
//! Stop times are in order of trip and the pattern cache is not, so a trip's stops and times are kept as digests.
//! Their key is random and new on every run, so no file can be made to collide.

use std::hash::{BuildHasher, Hash, RandomState};

use rusqlite::Connection;

use crate::store::pages::read::Values;
use crate::store::pattern_cache::Call;
use crate::store::proof::mismatch::{Mismatch, Proved, mismatch, require};
use crate::store::proof::scan::{Contents, RowByRow, place_of};

const NOT_AVAILABLE: i64 = 1;

pub struct Courses {
    /// In order of trip number.
    by_trip: Vec<Option<Course>>,
    key: RandomState,
}

#[derive(Clone, Copy)]
pub struct Course {
    pub route_no: u32,
    pub service_no: u32,
    /// When it leaves its first stop, and reaches its last.
    pub start_s: i32,
    pub end_s: i32,
    /// The digest of its [`Call`]s.
    pub calls: u64,
    /// The digest of its arrival and departure at every stop, counted from `start_s`.
    pub profile: u64,
}

/// A row of `gtfs_trips`.
struct Trip {
    trip_no: i64,
    route_no: u32,
    service_no: u32,
    first_stop_time_no: Option<i64>,
    last_stop_time_no: Option<i64>,
}

#[derive(Clone, Copy)]
struct StopTime {
    stop_time_no: i64,
    trip_no: i64,
    stop_sequence: i64,
    stop_no: u32,
    arrival_s: i32,
    departure_s: i32,
    has_pickup: bool,
    has_drop_off: bool,
}

impl Trip {
    fn read(values: &mut Values<'_>) -> Option<Self> {
        let trip_no = values.integer()?;
        let _trip_id = values.next();
        let route_no = values.integer()?.try_into().ok()?;
        let service_no = values.integer()?.try_into().ok()?;
        let _source_line = values.nth(7);
        Some(Self {
            trip_no,
            route_no,
            service_no,
            first_stop_time_no: values.integer(),
            last_stop_time_no: values.integer(),
        })
    }
}

impl StopTime {
    #[inline(always)]
    fn read(values: &mut Values<'_>, stop_count: u32) -> Option<Self> {
        let stop_time_no = values.integer()?;
        let trip_no = values.integer()?;
        let stop_sequence = values.integer()?;
        let stop_no = values.integer()?.try_into().ok()?;
        let arrival_s = values.integer()?.try_into().ok()?;
        let departure_s = values.integer()?.try_into().ok()?;
        let _stop_headsign = values.next();
        let is_valid =
            (1..=stop_count).contains(&stop_no) && (0..=departure_s).contains(&arrival_s);
        is_valid.then_some(Self {
            stop_time_no,
            trip_no,
            stop_sequence,
            stop_no,
            arrival_s,
            departure_s,
            has_pickup: values.integer() != Some(NOT_AVAILABLE),
            has_drop_off: values.integer() != Some(NOT_AVAILABLE),
        })
    }
}

impl Courses {
    pub fn read(contents: &Contents<'_>, connection: &Connection) -> Proved<Self> {
        let query = "SELECT min(count(*), ?) FROM gtfs_stops";
        let stop_count = connection.query_row(query, [Call::MAX_STOP_NO], |row| row.get(0))?;
        let invalid =
            |table| Mismatch::new(table, "a row holds a value that ingest does not write");
        let trip_leaves = contents.leaves("gtfs_trips")?;
        let trips = contents.scan("gtfs_trips", &trip_leaves, |values| {
            Trip::read(values).ok_or_else(|| invalid("gtfs_trips"))
        });
        let leaves = contents.leaves("gtfs_stop_times")?;
        let mut stop_times = RowByRow::new(contents.scan("gtfs_stop_times", &leaves, |values| {
            StopTime::read(values, stop_count).ok_or_else(|| invalid("gtfs_stop_times"))
        }));

        let mut courses = Self {
            by_trip: Vec::new(),
            key: RandomState::new(),
        };
        let mut own = Vec::new();
        let mut rows_before = 0;
        for trips in trips {
            for trip in trips? {
                own.clear();
                while let Some(stop_time) = stop_times.next_if(|row| row.trip_no == trip.trip_no)? {
                    own.push(stop_time);
                }
                courses.add(&trip, &own, rows_before)?;
                rows_before += own.len() as i64;
            }
        }
        if let Some(stray) = stop_times.next_if(|_| true)? {
            mismatch!(
                "gtfs_stop_times",
                "row {} is out of the order of gtfs_trips",
                stray.stop_time_no
            );
        }
        Ok(courses)
    }

    fn add(&mut self, trip: &Trip, own: &[StopTime], rows_before: i64) -> Proved {
        let trip_no = trip.trip_no;
        require!(
            place_of(trip_no) == self.by_trip.len(),
            "gtfs_trips",
            "trip {trip_no} is not numbered in order from 1"
        );
        require!(
            trip.first_stop_time_no == own.first().map(|first| first.stop_time_no)
                && trip.last_stop_time_no == own.last().map(|last| last.stop_time_no),
            "gtfs_trips",
            "the range of trip {trip_no} is not that of its rows in gtfs_stop_times"
        );
        let (Some(first), Some(last)) = (own.first(), own.last()) else {
            self.by_trip.push(None);
            return Ok(());
        };
        let runs_on = |[before, after]: &[StopTime; 2]| {
            before.stop_sequence < after.stop_sequence && before.departure_s <= after.arrival_s
        };
        // Keys rise, so the last one shows whether any was left out.
        require!(
            own.len() > 1
                && first.stop_time_no == rows_before + 1
                && last.stop_time_no == rows_before + own.len() as i64
                && own.array_windows().all(runs_on),
            "gtfs_stop_times",
            "the rows of trip {trip_no} are not in order of number, sequence and time"
        );
        let calls = own.iter().map(|stop| {
            Call::new(
                stop.stop_no,
                stop.has_pickup && stop.stop_time_no != last.stop_time_no,
                stop.has_drop_off && stop.stop_time_no != first.stop_time_no,
            )
        });
        let times = own
            .iter()
            .flat_map(|stop| [stop.arrival_s, stop.departure_s]);
        let profile: Vec<i32> = times.map(|time| time - first.departure_s).collect();
        self.by_trip.push(Some(Course {
            route_no: trip.route_no,
            service_no: trip.service_no,
            start_s: first.departure_s,
            end_s: last.arrival_s,
            calls: self.digest(&Call::pack(&calls.collect::<Vec<_>>())),
            profile: self.digest(&profile),
        }));
        Ok(())
    }

    pub fn digest<T: Hash>(&self, values: &[T]) -> u64 {
        self.key.hash_one(values)
    }

    /// `None` for a trip with no stop times, or no trip.
    pub fn of(&self, trip_no: i64) -> Option<Course> {
        *self.by_trip.get(place_of(trip_no))?
    }

    pub fn trip_count(&self) -> usize {
        self.by_trip.len()
    }
}
