//! The timetable's side: its trips, their stops and blocks, and the days on which they run.

use std::rc::Rc;

use ecow::EcoString;
use foldhash::HashMap;
use rusqlite::{Connection, Row};

use crate::error::Result;
use crate::ingest::ledger::stored_day;
use crate::ingest::names::Names;
use crate::model::clock::Clock;
use crate::model::day::Day;
use crate::model::geo::Point;
use crate::model::zone::zone_named;
use crate::store::derive::calendar::Calendar;
use crate::store::rows;
use crate::store::versions::Versions;

pub struct Trip {
    pub trip_no: u32,
    pub id: EcoString,
    pub route_id: EcoString,
    pub route_label: EcoString,
    pub direction: Option<u32>,
    pub shape_no: Option<u32>,
    /// Empty unless it repeats at a headway.
    pub repeats: Vec<Repeat>,
    pub start_s: i64,
    service_no: u32,
    /// In [`Schedule::blocks`]; 0 for none.
    pub block_no: u32,
    pub run_s: i64,
    stop_time_nos: [u32; 2],
}

impl Trip {
    pub fn stop_count(&self) -> usize {
        (self.stop_time_nos[1] - self.stop_time_nos[0] + 1) as usize
    }

    pub fn by_headway(&self) -> bool {
        !self.repeats.is_empty()
    }

    pub fn repeat_near(&self, start_s: i64) -> Option<&Repeat> {
        self.repeats
            .iter()
            .min_by_key(|repeat| repeat.apart_s(start_s))
    }
}

/// A row of frequencies.txt.
pub struct Repeat {
    start_s: i64,
    end_s: i64,
    pub headway_s: i64,
    pub is_exact: bool,
}

impl Repeat {
    pub fn apart_s(&self, start_s: i64) -> i64 {
        (self.start_s - start_s)
            .max(start_s + 1 - self.end_s)
            .max(0)
    }

    /// The last of its departures that is not after `start_s`, or else its first.
    pub fn departure_by(&self, start_s: i64) -> i64 {
        let after_s = (start_s.min(self.end_s - 1) - self.start_s).max(0);
        self.start_s + after_s - after_s % self.headway_s
    }
}

/// Where a stop is.
#[derive(Clone, Copy)]
pub struct Site {
    /// The number of its station, or its own.
    pub station_no: u32,
    pub point: Option<Point>,
}

impl Site {
    fn read(row: &Row<'_>, first: usize) -> rusqlite::Result<Self> {
        Ok(Self {
            station_no: row.get(first)?,
            point: Point::new(row.get(first + 1)?, row.get(first + 2)?).filter(Point::is_known),
        })
    }
}

pub struct Stop {
    pub id: EcoString,
    pub sequence: u32,
    pub site: Site,
    /// The timetable gives it no time, so `due_s` lies between its neighbours'.
    pub is_estimated: bool,
    /// The arrival and the departure, in seconds after the trip is due out.
    pub due_s: [i32; 2],
}

/// A timetabled trip on one day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Journey {
    pub day: Day,
    /// A place in [`Schedule::trips`].
    pub trip: u32,
    /// Seconds into the service day.
    pub start_s: i64,
    /// The same as an instant.
    pub due_out: i64,
}

pub struct Schedule<'a> {
    feed: &'a Connection,
    pub clock: Clock,
    pub calendar: Calendar,
    pub versions: Versions,
    /// In order of `trip_no`.
    pub trips: Vec<Trip>,
    pub blocks: Names,
    block_trips: HashMap<u32, Vec<u32>>,
    /// By stop id.
    pub sites: HashMap<EcoString, Site>,
    stops: HashMap<u32, Rc<[Stop]>>,
    origins: HashMap<Day, i64>,
}

impl<'a> Schedule<'a> {
    pub fn read(feed: &'a Connection) -> Result<Self> {
        let query = "SELECT t.trip_no, trip_id, route_id, coalesce(route_short_name, route_long_name, ''), direction_id, shape_no,
                            coalesce(block_id, ''), first.departure_s, service_no,
                            last.arrival_s - first.departure_s, first_stop_time_no, last_stop_time_no
                     FROM gtfs_trips AS t CROSS JOIN gtfs_routes USING (route_no)
                     CROSS JOIN gtfs_stop_times AS first ON first.stop_time_no = first_stop_time_no
                     CROSS JOIN gtfs_stop_times AS last ON last.stop_time_no = last_stop_time_no ORDER BY 1";
        let mut blocks = Names::default();
        let mut trips = rows(feed, query, [], |row| {
            Ok(Trip {
                trip_no: row.get(0)?,
                id: row.get_ref(1)?.as_str()?.into(),
                route_id: row.get_ref(2)?.as_str()?.into(),
                route_label: row.get_ref(3)?.as_str()?.into(),
                direction: row.get(4)?,
                shape_no: row.get(5)?,
                repeats: Vec::new(),
                block_no: blocks.number(row.get_ref(6)?.as_str()?),
                start_s: row.get(7)?,
                service_no: row.get(8)?,
                run_s: row.get(9)?,
                stop_time_nos: [row.get(10)?, row.get(11)?],
            })
        })?;
        let query = "SELECT trip_no, start_s, end_s, max(headway_secs, 1), exact_times IS 1 FROM gtfs_frequencies ORDER BY frequency_no";
        rows(feed, query, [], |row| {
            let (trip_no, start_s, end_s, headway_s, is_exact): (u32, _, _, _, _) = row.tuple()?;
            if let Ok(place) = trips.binary_search_by_key(&trip_no, |trip| trip.trip_no) {
                trips[place].repeats.push(Repeat {
                    start_s,
                    end_s,
                    headway_s,
                    is_exact,
                });
            }
            Ok(())
        })?;
        let mut block_trips = HashMap::<u32, Vec<u32>>::default();
        for (place, trip) in (0..)
            .zip(&trips)
            .filter(|(_, trip)| trip.block_no != 0 && !trip.by_headway())
        {
            block_trips.entry(trip.block_no).or_default().push(place);
        }
        let query = "SELECT stop_id, coalesce(parent_no, stop_no), lat_e7, lon_e7 FROM gtfs_stops";
        let sites = rows(feed, query, [], |row| {
            Ok((row.get_ref(0)?.as_str()?.into(), Site::read(row, 1)?))
        })?;
        let zone: String =
            feed.query_row("SELECT agency_timezone FROM gtfs_agency", [], |row| {
                row.get(0)
            })?;
        Ok(Self {
            feed,
            clock: Clock(zone_named(&zone).unwrap_or_default()),
            calendar: Calendar::read(feed)?,
            versions: Versions::read(feed)?,
            blocks,
            block_trips,
            sites: sites.into_iter().collect(),
            trips,
            stops: HashMap::default(),
            origins: HashMap::default(),
        })
    }

    pub fn trip(&self, journey: Journey) -> &Trip {
        &self.trips[journey.trip as usize]
    }

    pub fn stops(&mut self, journey: Journey) -> Result<Rc<[Stop]>> {
        if let Some(known) = self.stops.get(&journey.trip) {
            return Ok(known.clone());
        }
        let trip = self.trip(journey);
        let query =
            "SELECT stop_id, stop_sequence, arrival_s - ?3, departure_s - ?3, filled IS 2, coalesce(parent_no, stop_no), lat_e7, lon_e7
                     FROM gtfs_stop_times CROSS JOIN gtfs_stops USING (stop_no)
                     WHERE stop_time_no BETWEEN ?1 AND ?2 ORDER BY stop_time_no";
        let [first, last] = trip.stop_time_nos;
        let stops = rows(self.feed, query, (first, last, trip.start_s), |row| {
            Ok(Stop {
                id: row.get_ref(0)?.as_str()?.into(),
                sequence: row.get(1)?,
                due_s: [row.get(2)?, row.get(3)?],
                is_estimated: row.get(4)?,
                site: Site::read(row, 5)?,
            })
        })?;
        Ok(self
            .stops
            .entry(journey.trip)
            .or_insert(stops.into())
            .clone())
    }

    pub fn shape(&self, shape_no: Option<u32>) -> Result<Vec<Point>> {
        let query = "SELECT lat_e7, lon_e7 FROM gtfs_shapes AS s
                     CROSS JOIN gtfs_shape_points ON point_no BETWEEN first_point_no AND last_point_no
                     WHERE s.shape_no = ? ORDER BY point_no";
        Ok(rows(self.feed, query, [shape_no], |row| {
            Ok(Point {
                lat_e7: row.get(0)?,
                lon_e7: row.get(1)?,
            })
        })?)
    }

    pub fn journey(&mut self, trip: u32, day: Day, start_s: i64) -> Journey {
        let origin = *self
            .origins
            .entry(day)
            .or_insert_with(|| self.clock.origin(day));
        Journey {
            day,
            trip,
            start_s,
            due_out: origin + start_s,
        }
    }

    /// How long before or after its scheduled run `at` is; 0 during it.
    pub fn apart_s(&self, journey: Journey, at: i64) -> i64 {
        (journey.due_out - at)
            .max(at - journey.due_out - self.trip(journey).run_s)
            .max(0)
    }

    /// `None` if the timetable does not run it on that day.
    pub fn run_on(&mut self, trip: u32, day: Day, start_s: i64) -> Option<Journey> {
        let runs = stored_day(day).is_some()
            && self
                .calendar
                .runs(self.trips[trip as usize].service_no, day);
        runs.then(|| self.journey(trip, day, start_s))
    }

    /// The trips of a block that run on one day, in order.
    pub fn block_on(&mut self, block_no: u32, day: Day) -> Vec<Journey> {
        let trips = self.block_trips.get(&block_no).cloned().unwrap_or_default();
        let run = |trip: u32| self.run_on(trip, day, self.trips[trip as usize].start_s);
        let mut runs = Vec::from_iter(trips.into_iter().filter_map(run));
        runs.sort_unstable_by_key(|run| (run.due_out, run.trip));
        runs
    }

    /// Only a headway is promised, so it has no time to be late against.
    pub fn is_nominal(&self, journey: Journey) -> bool {
        self.trip(journey)
            .repeat_near(journey.start_s)
            .is_some_and(|repeat| !repeat.is_exact)
    }
}
