//! The timetable's side of the comparison, and the runs that a trip of the export could be.

use foldhash::HashMap;
use rusqlite::Connection;

use super::export_trip::ExportTrip;
use crate::error::Result;
use crate::model::clock::Clock;
use crate::model::day::Day;
use crate::model::id::fold;
use crate::model::trip::SAME_RUN_S;
use crate::store::derive::calendar::Calendar;
use crate::store::rows;

pub struct Run {
    pub run_no: u32,
    pub route_no: u32,
    pub service_no: u32,
    /// A place in [`Schedule::runs_of_id`].
    pub id: u32,
    pub start_s: i64,
    pub end_s: i64,
    /// Set where the times are only nominal.
    pub headway_s: Option<i64>,
}

pub struct Schedule {
    pub clock: Clock,
    pub calendar: Calendar,
    /// In order of route and start.
    pub runs: Vec<Run>,
    /// For each trip id, places in `runs`.
    pub runs_of_id: Vec<Vec<u32>>,
    /// Places in `runs_of_id`, by folded id: an export's ids have no letter case.
    ids: HashMap<String, u32>,
    /// Places in `runs`, in order of route and end.
    by_end: Vec<u32>,
    /// By route number.
    longest_headways_s: HashMap<u32, i64>,
    origins: HashMap<Day, i64>,
}

/// An export may date a trip by the calendar, or in UTC, and so a day from its service day.
fn days_around(trip: &ExportTrip) -> [Day; 3] {
    [trip.day, trip.day.plus(-1), trip.day.plus(1)]
}

impl Schedule {
    pub fn read(connection: &Connection, clock: Clock) -> Result<Self> {
        let mut ids = HashMap::default();
        let mut runs_of_id = Vec::<Vec<u32>>::new();
        let mut place = 0;
        let query = "SELECT run_no, route_no, service_no, start_s, end_s, headway_s, trip_id
                     FROM gtfs_runs JOIN gtfs_trips USING (trip_no) ORDER BY route_no, start_s, run_no";
        let runs = rows(connection, query, [], |row| {
            let id = *ids
                .entry(fold(row.get_ref(6)?.as_str()?))
                .or_insert_with(|| {
                    runs_of_id.push(Vec::new());
                    runs_of_id.len() as u32 - 1
                });
            runs_of_id[id as usize].push(place);
            place += 1;
            let (run_no, route_no, service_no, start_s, end_s, headway_s) = row.tuple()?;
            Ok(Run {
                run_no,
                route_no,
                service_no,
                id,
                start_s,
                end_s,
                headway_s,
            })
        })?;
        let mut by_end: Vec<u32> = (0..place).collect();
        by_end.sort_by_key(|&place| (runs[place as usize].route_no, runs[place as usize].end_s));
        let mut longest_headways_s = HashMap::default();
        for (route_no, headway_s) in runs
            .iter()
            .filter_map(|run| Some((run.route_no, run.headway_s?)))
        {
            let longest = longest_headways_s.entry(route_no).or_insert(headway_s);
            *longest = headway_s.max(*longest);
        }
        Ok(Self {
            clock,
            calendar: Calendar::read(connection)?,
            runs,
            runs_of_id,
            ids,
            by_end,
            longest_headways_s,
            origins: HashMap::default(),
        })
    }

    /// Works out once when each day that `trips` could belong to begins. No other day can be matched.
    pub fn prepare_for(&mut self, trips: &[ExportTrip]) {
        for day in trips
            .chunk_by(|a, b| a.day == b.day)
            .flat_map(|day| days_around(&day[0]))
        {
            self.origins
                .entry(day)
                .or_insert_with(|| self.clock.origin(day));
        }
    }

    pub fn known_id(&self, trip_id: &str) -> Option<u32> {
        self.ids.get(&fold(trip_id)).copied()
    }

    /// A minute since 1970 as a minute of the service day.
    pub fn minute_of(&self, day: Day, minute: Option<i32>) -> Option<i64> {
        Some(i64::from(minute?) - self.origins.get(&day)?.div_euclid(60))
    }

    pub fn arrives_alike(&self, trip: &ExportTrip, day: Day, run: &Run) -> bool {
        self.minute_of(day, trip.arrival_min) == Some(run.end_s / 60)
    }

    /// Orders runs by how near they are to `trip`: at its first time, then the earlier, then at its arrival.
    pub fn nearness(&self, trip: &ExportTrip, day: Day, run: &Run) -> [i64; 3] {
        let apart = |minute, seconds: i64| {
            self.minute_of(day, minute)
                .map_or(i64::MAX, |at| (60 * at - seconds).abs())
        };
        let first_s = first_time_s(trip, run);
        [
            apart(trip.departure_min.or(trip.arrival_min), first_s),
            first_s,
            apart(trip.arrival_min, run.end_s),
        ]
    }

    /// The day on which `run` is due within a few hours of `trip`; for a trip with no time, its own.
    pub fn day_of(&self, trip: &ExportTrip, run: &Run) -> Option<Day> {
        let is_timed = trip.departure_min.or(trip.arrival_min).is_some();
        let is_near = |&day: &Day| !is_timed || self.nearness(trip, day, run)[0] <= SAME_RUN_S;
        days_around(trip).into_iter().find(is_near)
    }

    pub fn with_id(&self, trip: &ExportTrip) -> impl Iterator<Item = &Run> + use<'_> {
        let places = trip
            .known_id
            .into_iter()
            .flat_map(|id| &self.runs_of_id[id as usize]);
        places.map(|&place| &self.runs[place as usize])
    }

    pub fn with_id_and_time(&self, trip: &ExportTrip) -> impl Iterator<Item = (Day, &Run)> {
        self.on_each_day(trip, move |minute| {
            self.with_id(trip)
                .filter(move |run| first_time_s(trip, run) / 60 == minute)
        })
    }

    /// The route's runs that leave in the same minute as `trip`, or arrive in it where it has no departure.
    pub fn in_slot(&self, trip: &ExportTrip, route_no: u32) -> impl Iterator<Item = (Day, &Run)> {
        self.on_each_day(trip, move |minute| {
            self.between(trip, route_no, 60 * minute, 60 * minute + 59)
        })
    }

    /// The route's runs with nominal times that are within half a headway of `trip`.
    pub fn within_headway(
        &self,
        trip: &ExportTrip,
        route_no: u32,
    ) -> impl Iterator<Item = (Day, &Run)> {
        let reach_s = self
            .longest_headways_s
            .get(&route_no)
            .map_or(-1, |headway_s| headway_s / 2);
        self.on_each_day(trip, move |minute| {
            self.between(trip, route_no, 60 * minute - reach_s, 60 * minute + reach_s)
                .filter(move |run| {
                    run.headway_s.is_some_and(|headway_s| {
                        2 * (60 * minute - first_time_s(trip, run)).abs() <= headway_s
                    })
                })
        })
    }

    /// Of what `find` gives for the trip's first scheduled minute on each day, the runs that run on that day.
    fn on_each_day<'a, Runs: Iterator<Item = &'a Run>>(
        &'a self,
        trip: &ExportTrip,
        find: impl Fn(i64) -> Runs,
    ) -> impl Iterator<Item = (Day, &'a Run)> {
        let first_min = trip.departure_min.or(trip.arrival_min);
        let minutes = days_around(trip)
            .into_iter()
            .filter_map(move |day| Some((day, self.minute_of(day, first_min)?)));
        minutes.flat_map(move |(day, minute)| {
            find(minute)
                .filter(move |run| self.calendar.runs(run.service_no, day))
                .map(move |run| (day, run))
        })
    }

    fn between(
        &self,
        trip: &ExportTrip,
        route_no: u32,
        from_s: i64,
        to_s: i64,
    ) -> impl Iterator<Item = &Run> {
        let key = move |run: &Run| (run.route_no, first_time_s(trip, run));
        let by_end = |place: &u32| &self.runs[*place as usize];
        let first = match trip.departure_min {
            Some(_) => self
                .runs
                .partition_point(|run| key(run) < (route_no, from_s)),
            None => self
                .by_end
                .partition_point(|place| key(by_end(place)) < (route_no, from_s)),
        };
        let run = move |place| {
            if trip.departure_min.is_some() {
                &self.runs[place]
            } else {
                by_end(&self.by_end[place])
            }
        };
        (first..self.runs.len())
            .map(run)
            .take_while(move |run| key(run) <= (route_no, to_s))
    }
}

/// The end of `run` that the trip's first scheduled time is of.
fn first_time_s(trip: &ExportTrip, run: &Run) -> i64 {
    if trip.departure_min.is_some() {
        run.start_s
    } else {
        run.end_s
    }
}
