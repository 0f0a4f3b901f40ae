//! `gtfs_runs` has every departure once: each trip at its own times, or at each repeat of its headways.

use foldhash::HashMap;
use rusqlite::Connection;

use super::courses::{Course, Courses};
use crate::store::pages::read::Values;
use crate::store::proof::mismatch::{Proved, mismatch, require};
use crate::store::proof::scan::{each_row, place_of};

const TABLE: &str = "gtfs_runs";

/// A row of `gtfs_runs`.
#[derive(Clone, Copy)]
pub struct Run {
    pub run_no: i64,
    pub trip_no: i64,
    shift_s: i64,
    pub start_s: i64,
    pub end_s: i64,
    headway_s: Option<i64>,
}

impl Run {
    pub fn read(values: &mut Values<'_>) -> Self {
        Self {
            run_no: values.integer().unwrap_or_default(),
            trip_no: values.integer().unwrap_or_default(),
            shift_s: values.integer().unwrap_or_default(),
            start_s: values.integer().unwrap_or_default(),
            end_s: values.integer().unwrap_or_default(),
            headway_s: values.integer(),
        }
    }
}

/// The departures that the feed's rows call for, to be ticked off.
pub struct Departures<'a> {
    courses: &'a Courses,
    /// By trip number, in order of time.
    headways: HashMap<i64, Vec<Headway>>,
    /// A place for each trip, and then one for each repeat of each headway.
    has_run: Vec<bool>,
}

struct Headway {
    start_s: u32,
    end_s: u32,
    every_s: u32,
    is_exact: bool,
    /// Of its first repeat, in [`Departures::has_run`].
    first_place: usize,
}

impl<'a> Departures<'a> {
    pub fn read(connection: &Connection, courses: &'a Courses) -> Proved<Self> {
        let query = "SELECT count(*) FROM gtfs_runs";
        let run_count: usize = connection.query_row(query, [], |row| row.get(0))?;
        let mut headways = HashMap::<i64, Vec<Headway>>::default();
        let mut places = courses.trip_count();
        let columns = "frequency_no, trip_no, start_s, end_s, headway_secs, exact_times IS 1";
        each_row(connection, "gtfs_frequencies", columns, |row| {
            let trip_no = row.get(1)?;
            let headway = Headway {
                start_s: row.get(2)?,
                end_s: row.get(3)?,
                every_s: row.get(4)?,
                is_exact: row.get(5)?,
                first_place: places,
            };
            let own = headways.entry(trip_no).or_default();
            require!(
                headway.every_s > 0
                    && headway.start_s < headway.end_s
                    && own.last().is_none_or(|last| last.end_s <= headway.start_s),
                "gtfs_frequencies",
                "the headways of trip {trip_no} are empty or overlap"
            );
            if courses.of(trip_no).is_some() {
                places += (headway.end_s - headway.start_s).div_ceil(headway.every_s) as usize;
            }
            require!(
                places - courses.trip_count() <= run_count,
                TABLE,
                "there are fewer runs than gtfs_frequencies gives"
            );
            own.push(headway);
            Ok(())
        })?;
        Ok(Self {
            courses,
            headways,
            has_run: vec![false; places],
        })
    }

    /// Gives the course that `run` follows.
    pub fn tick_off(&mut self, run: &Run) -> Proved<Course> {
        let run_no = run.run_no;
        let Some(course) = self.courses.of(run.trip_no) else {
            mismatch!(TABLE, "run {run_no} is of no trip that has stop times");
        };
        let shifted = |time: i32| run.shift_s.checked_add(time.into());
        require!(
            shifted(course.start_s) == Some(run.start_s)
                && shifted(course.end_s) == Some(run.end_s),
            TABLE,
            "run {run_no} does not start and end as its rows in gtfs_stop_times do"
        );
        let is_due = self
            .place_of(run)
            .is_some_and(|place| !std::mem::replace(&mut self.has_run[place], true));
        require!(
            is_due,
            TABLE,
            "run {run_no} repeats another, or is no departure that gtfs_trips and gtfs_frequencies give"
        );
        Ok(course)
    }

    fn place_of(&self, run: &Run) -> Option<usize> {
        let Some(headways) = self.headways.get(&run.trip_no) else {
            return (run.shift_s == 0 && run.headway_s.is_none()).then(|| place_of(run.trip_no));
        };
        let start_s = u32::try_from(run.start_s).ok()?;
        let headway = headways.get(headways.partition_point(|headway| headway.end_s <= start_s))?;
        let waited_s = start_s.checked_sub(headway.start_s)?;
        let promised_s = (!headway.is_exact).then_some(headway.every_s.into());
        (waited_s.is_multiple_of(headway.every_s) && run.headway_s == promised_s)
            .then(|| headway.first_place + (waited_s / headway.every_s) as usize)
    }

    /// A trip whose every row of frequencies.txt was excluded has no run, so each such row excuses one trip.
    pub fn finish(self, connection: &Connection) -> Proved {
        let query =
            "SELECT coalesce(max(rows_excluded), 0) FROM gtfs_files WHERE file = 'frequencies.txt'";
        let excused: i64 = connection.query_row(query, [], |row| row.get(0))?;
        let (trips, repeats) = self.has_run.split_at(self.courses.trip_count());
        let idle_trips = (1..).zip(trips).filter(|&(trip_no, has_run)| {
            !has_run && self.courses.of(trip_no).is_some() && !self.headways.contains_key(&trip_no)
        });
        require!(
            idle_trips.count() as i64 <= excused && !repeats.contains(&false),
            TABLE,
            "a departure that gtfs_trips and gtfs_frequencies give is missing"
        );
        Ok(())
    }
}
