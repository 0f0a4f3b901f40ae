//! The timetable's side: which trip, on which day, a report is about.

use std::rc::Rc;

use ecow::EcoString;
use foldhash::HashMap;
use rusqlite::Connection;

use crate::error::Result;
use crate::ingest::ledger::stored_day;
use crate::model::archive::Fate;
use crate::model::clock::Clock;
use crate::model::day::{DAY_S, Day};
use crate::model::geo::Point;
use crate::model::zone::zone_named;
use crate::store::derive::calendar::Calendar;
use crate::store::rows;

/// Further than this from one day's run, a report is nearer to another's.
const HALF_DAY_S: i64 = DAY_S / 2;
/// How near a run must be to overrule the date that a report gives.
const SURELY_S: i64 = 3 * 3600;

pub struct Trip {
    pub trip_no: u32,
    pub id: EcoString,
    pub route_id: EcoString,
    pub route_label: EcoString,
    pub direction: Option<u32>,
    pub shape_no: Option<u32>,
    pub by_headway: bool,
    pub start_s: i64,
    service_no: u32,
    run_s: i64,
    stop_time_nos: [u32; 2],
}

impl Trip {
    pub fn stop_count(&self) -> usize {
        (self.stop_time_nos[1] - self.stop_time_nos[0] + 1) as usize
    }
}

pub struct Stop {
    pub id: EcoString,
    pub sequence: u32,
    pub point: Option<Point>,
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

/// What a report says of its trip. Text is empty where it says nothing.
#[derive(Default, Clone, Copy)]
pub struct Named<'a> {
    pub trip_id: &'a str,
    pub route_id: &'a str,
    pub direction: Option<u32>,
    pub day: Option<Day>,
    pub start_s: Option<i64>,
}

pub struct Schedule<'a> {
    feed: &'a Connection,
    pub clock: Clock,
    pub calendar: Calendar,
    /// In order of `trip_no`.
    pub trips: Vec<Trip>,
    by_id: HashMap<EcoString, u32>,
    by_start: HashMap<(EcoString, i64), Vec<u32>>,
    stops: HashMap<u32, Rc<[Stop]>>,
    origins: HashMap<Day, i64>,
}

impl<'a> Schedule<'a> {
    pub fn read(feed: &'a Connection) -> Result<Self> {
        let query = "SELECT t.trip_no, trip_id, route_id, coalesce(route_short_name, route_long_name, ''), direction_id, shape_no,
                            t.trip_no IN (SELECT trip_no FROM gtfs_frequencies), first.departure_s, service_no,
                            last.arrival_s - first.departure_s, first_stop_time_no, last_stop_time_no
                     FROM gtfs_trips AS t CROSS JOIN gtfs_routes USING (route_no)
                     CROSS JOIN gtfs_stop_times AS first ON first.stop_time_no = first_stop_time_no
                     CROSS JOIN gtfs_stop_times AS last ON last.stop_time_no = last_stop_time_no ORDER BY 1";
        let trips = rows(feed, query, [], |row| {
            Ok(Trip {
                trip_no: row.get(0)?,
                id: row.get_ref(1)?.as_str()?.into(),
                route_id: row.get_ref(2)?.as_str()?.into(),
                route_label: row.get_ref(3)?.as_str()?.into(),
                direction: row.get(4)?,
                shape_no: row.get(5)?,
                by_headway: row.get(6)?,
                start_s: row.get(7)?,
                service_no: row.get(8)?,
                run_s: row.get(9)?,
                stop_time_nos: [row.get(10)?, row.get(11)?],
            })
        })?;
        let mut by_start = HashMap::<_, Vec<u32>>::default();
        for (place, trip) in (0..).zip(&trips).filter(|(_, trip)| !trip.by_headway) {
            by_start
                .entry((trip.route_id.clone(), trip.start_s))
                .or_default()
                .push(place);
        }
        let zone: String =
            feed.query_row("SELECT agency_timezone FROM gtfs_agency", [], |row| {
                row.get(0)
            })?;
        Ok(Self {
            feed,
            clock: Clock(zone_named(&zone).unwrap_or_default()),
            calendar: Calendar::read(feed)?,
            by_id: (0..)
                .zip(&trips)
                .map(|(place, trip)| (trip.id.clone(), place))
                .collect(),
            by_start,
            trips,
            stops: HashMap::default(),
            origins: HashMap::default(),
        })
    }

    pub fn trip(&self, journey: Journey) -> &Trip {
        &self.trips[journey.trip as usize]
    }

    pub fn has_trip(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    pub fn stops(&mut self, journey: Journey) -> Result<Rc<[Stop]>> {
        if let Some(known) = self.stops.get(&journey.trip) {
            return Ok(known.clone());
        }
        let trip = self.trip(journey);
        let query =
            "SELECT stop_id, stop_sequence, lat_e7, lon_e7, arrival_s - ?3, departure_s - ?3
                     FROM gtfs_stop_times CROSS JOIN gtfs_stops USING (stop_no)
                     WHERE stop_time_no BETWEEN ?1 AND ?2 ORDER BY stop_time_no";
        let [first, last] = trip.stop_time_nos;
        let stops = rows(self.feed, query, (first, last, trip.start_s), |row| {
            Ok(Stop {
                id: row.get_ref(0)?.as_str()?.into(),
                sequence: row.get(1)?,
                point: Point::new(row.get(2)?, row.get(3)?).filter(Point::is_known),
                due_s: [row.get(4)?, row.get(5)?],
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

    /// `at` is a moment of the trip itself if `is_during`, and else only that of the report.
    pub fn find(&mut self, named: Named<'_>, at: i64, is_during: bool) -> Result<Journey, Fate> {
        if !named.trip_id.is_empty() {
            let trip = *self.by_id.get(named.trip_id).ok_or(Fate::UnknownTrip)?;
            return self.on_its_day(trip, named, at, is_during);
        }
        let start_s = named
            .start_s
            .filter(|_| !named.route_id.is_empty())
            .ok_or(Fate::NoTrip)?;
        let mut alike = self
            .by_start
            .get(&(named.route_id.into(), start_s))
            .cloned()
            .unwrap_or_default();
        alike.retain(|&trip| {
            self.trips[trip as usize]
                .direction
                .zip(named.direction)
                .is_none_or(|(a, b)| a == b)
        });
        let mut found = alike
            .into_iter()
            .filter_map(|trip| self.on_its_day(trip, named, at, is_during).ok());
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only),
            (Some(_), Some(_)) => Err(Fate::NoTrip),
            (None, _) => Err(Fate::UnknownTrip),
        }
    }

    /// Feeds leave the date out, or give a trip after midnight the calendar's date and not its service day.
    fn on_its_day(
        &mut self,
        trip: u32,
        named: Named<'_>,
        at: i64,
        is_during: bool,
    ) -> Result<Journey, Fate> {
        let Trip {
            by_headway,
            start_s,
            service_no,
            ..
        } = self.trips[trip as usize];
        let start_s = if by_headway {
            named.start_s.ok_or(Fate::NoStartTime)?
        } else {
            start_s
        };
        let on = |schedule: &mut Self, day: Day| {
            (stored_day(day).is_some() && schedule.calendar.runs(service_no, day))
                .then(|| schedule.journey(trip, day, start_s))
        };
        let as_dated = named.day.and_then(|day| on(self, day));
        if let Some(journey) =
            as_dated.filter(|&journey| !is_during || self.apart_s(journey, at) <= HALF_DAY_S)
        {
            return Ok(journey);
        }
        let (around, reach_s) = match named.day {
            Some(day) => (day, if is_during { SURELY_S } else { 0 }),
            None => (self.clock.day(at - start_s), HALF_DAY_S),
        };
        let nearby = [-1, 0, 1].map(|days| on(self, around.plus(days)));
        let nearest = nearby
            .into_iter()
            .flatten()
            .min_by_key(|&journey| self.apart_s(journey, at));
        nearest
            .filter(|&journey| self.apart_s(journey, at) <= reach_s)
            .ok_or(if as_dated.is_some() {
                Fate::FarFromSchedule
            } else {
                Fate::NotThatDay
            })
    }
}
