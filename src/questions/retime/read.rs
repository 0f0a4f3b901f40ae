//! Reads the service as it ran, and parts its weeks into earlier and later.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::answer::context::Context;
use crate::answer::refusal::Outcome;
use crate::error::Result;
use crate::model::capability::{DEPARTURES, STOPS};
use crate::model::day::{DateRange, Day};
use crate::model::kept::DIRECTION;
use crate::model::retime::service::{Departure, Service, Trip};
use crate::model::words::{agree, count, number};
use crate::questions::figures::tally::Tally;
use crate::questions::scope::dimension::{Dimension, ROUTE, VEHICLE};
use crate::questions::scope::kept;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::{Grouping, Term};
use crate::store::routes::Route;
use crate::store::row::Row;
use crate::store::sql;

/// Less evidence than this could be one bad week, and a timetable lasts months.
const LEAST_EARLIER_WEEKS: usize = 3;
/// A departure that was not due in its route's last so many days has left the timetable.
const RECENT_DAYS: i32 = 14;

pub struct AsRun<'a> {
    /// With other routes, where the one asked about shares its buses.
    pub service: Service,
    /// By [`Departure::route`].
    pub routes: &'a [Route],
    /// The route asked about.
    pub asked: Option<usize>,
    /// Those that were read.
    pub rows: Scope<'a>,
    pub earlier: DateRange,
    pub later: DateRange,
    /// On the routes asked about.
    pub cancelled_count: u64,
}

impl<'a> AsRun<'a> {
    pub fn read(cx: &Context<'a>, scope: &Scope<'a>) -> Outcome<Self> {
        if !cx.data.capabilities.has(DEPARTURES) {
            return Err(scope.refusal(
                "No timetable can be proposed: no scheduled and actual departures were read, so run times are not known.",
                "break_down by departure says which arrive late.",
            ));
        }
        let routes = &cx.data.routes.all[..];
        let asked = scope.route.map(|route| route.number as usize - 1);
        let rows = match scope.route {
            Some(route) if shares_buses(cx, scope, route)? => scope.of(cx, None)?,
            _ => scope.clone(),
        };
        let mut reader = Reader {
            route_places: routes
                .iter()
                .map(|route| route.id.as_str())
                .zip(0..)
                .collect(),
            asked,
            ..Reader::default()
        };
        rows.rows(cx, sql!("retime/trips.sql"), &[direction(cx)], &[], |row| {
            reader.add(row)
        })?;
        reader.set_weekdays(routes.len());

        let weeks = weeks(reader.measured_days);
        let earlier_weeks = weeks.len().div_ceil(2).max(LEAST_EARLIER_WEEKS);
        let halves = (earlier_weeks < weeks.len()).then(|| {
            [(0, earlier_weeks), (earlier_weeks, weeks.len())].map(|(first, end)| DateRange {
                from: weeks[first].from,
                to: weeks[end - 1].to,
            })
        });
        let test_from = halves.map_or(Day(i32::MAX), |[_, later]| later.from);
        let service = Service::new(reader.departures, reader.trips, routes.len(), test_from);
        let Some([earlier, later]) = halves else {
            let reason = format!(
                "{} has measured trips in {}{}. A proposal takes {}: {LEAST_EARLIER_WEEKS} to make it from, as one bad \
                 week is no reason to change a timetable, and another to test it on.{}",
                scope.subject(),
                count(weeks.len() as u64, "week"),
                scope.when(),
                LEAST_EARLIER_WEEKS + 1,
                overlaps(&service, asked).map_or(String::new(), |words| format!(" {words}")),
            );
            return Err(scope.refusal(
                reason,
                "Ask about more weeks. Meanwhile explain_delay sets a route's run times against its schedule.",
            ));
        };
        Ok(Self {
            service,
            routes,
            asked,
            rows,
            earlier,
            later,
            cancelled_count: reader.cancelled_count,
        })
    }

    pub fn is_asked(&self, route: usize) -> bool {
        self.asked.is_none_or(|asked| asked == route)
    }

    /// Those of the routes asked about.
    pub fn trips(&self) -> impl Iterator<Item = &Trip> {
        trips_of(&self.service, self.asked)
    }
}

fn trips_of(service: &Service, route: Option<usize>) -> impl Iterator<Item = &Trip> {
    let trips = service.trips.iter();
    trips.filter(move |trip| {
        route.is_none_or(|route| route == service.departures[trip.departure].route)
    })
}

/// What cannot be told, where buses of the `asked` route overlap.
pub fn overlaps(service: &Service, asked: Option<usize>) -> Option<String> {
    let overlapping = |bus: &u32| service.overlapping_buses.binary_search(bus).is_ok();
    let buses = trips_of(service, asked).filter_map(|trip| trip.bus);
    let buses = HashSet::<u32>::from_iter(buses.filter(overlapping)).len() as u64;
    (buses > 0).then(|| {
        format!(
            "{} {} often due in two places at once, so which trip delayed which, and whether a later trip must move, \
             cannot be told for {}.",
            number(buses),
            agree(buses, "bus is", "buses are"),
            agree(buses, "it", "them"),
        )
    })
}

fn shares_buses(cx: &Context<'_>, scope: &Scope<'_>, route: &Route) -> Result<bool> {
    let network = Scope::unfiltered(cx, None, scope.dates)?;
    let by_bus = Tally::new(&network, Grouping::counted([ROUTE.term(), VEHICLE.term()]));
    let ran = by_bus.groups::<2>(cx, "the buses of each route")?;
    let (own, others): (Vec<_>, Vec<_>) = ran.pairs().partition(|(id, _)| route.id == *id);
    let own = HashSet::from_iter(own.into_iter().map(|(_, bus)| bus));
    Ok(others.iter().any(|(_, bus)| own.contains(bus)))
}

/// Two buses may leave a route's two ends at one time.
pub fn direction(cx: &Context<'_>) -> Term {
    let of_visits = "(SELECT direction FROM trip_directions WHERE row_id = described.{})";
    match kept::column(cx, DIRECTION) {
        Some(column) => Dimension::kept(column).term(),
        None if cx.data.capabilities.has(STOPS) => Term::new("row_id", of_visits),
        None => Term::new("row_id", "NULL"),
    }
}

/// The first and last of `days` in each week that has any, counting from the first of all.
fn weeks(days: HashSet<Day>) -> Vec<DateRange> {
    let days = Vec::from_iter(BTreeSet::from_iter(days));
    let week = |day: &Day| (day.0 - days[0].0) / 7;
    let range = |days: &[Day]| DateRange {
        from: days[0],
        to: days[days.len() - 1],
    };
    days.chunk_by(|a, b| week(a) == week(b))
        .map(range)
        .collect()
}

/// Gives each text the next number.
#[derive(Default)]
struct Numbers(HashMap<String, u32>);

impl Numbers {
    fn of(&mut self, text: &str) -> u32 {
        if let Some(&number) = self.0.get(text) {
            return number;
        }
        self.0.insert(text.into(), self.0.len() as u32);
        self.0.len() as u32 - 1
    }
}

#[derive(Default)]
struct Reader<'a> {
    route_places: HashMap<&'a str, usize>,
    asked: Option<usize>,
    buses: Numbers,
    directions: Numbers,
    /// By route, direction, minute and run time.
    departure_places: HashMap<(usize, Option<u32>, i64, i64), usize>,
    departures: Vec<Departure>,
    /// For each departure, the last Monday on which it was due, the last Tuesday, and so on.
    last_due: Vec<[Option<Day>; 7]>,
    trips: Vec<Trip>,
    /// These two are of the routes asked about.
    measured_days: HashSet<Day>,
    cancelled_count: u64,
}

impl Reader<'_> {
    /// Columns are taken by place, since there may be millions of rows.
    fn add(&mut self, row: &Row<'_>) -> rusqlite::Result<()> {
        let text = |place: usize| rusqlite::Result::<_>::Ok(row.get_ref(place)?.as_str_or_null()?);
        let route = text(1)?.and_then(|id| self.route_places.get(id));
        let (Some(&route), Some(day)) = (route, text(3)?.and_then(Day::parse)) else {
            return Ok(());
        };
        let (direction, due_out, run_s): (_, i64, i64) = (text(2)?, row.get(5)?, row.get(6)?);
        let offset_min = row.get::<_, Option<i64>>(7)?.unwrap_or(0);
        let minute = (due_out - day.midnight_s()).div_euclid(60) + offset_min;
        let key = (
            route,
            direction.map(|name| self.directions.of(name)),
            minute,
            run_s,
        );
        let departure = *self.departure_places.entry(key).or_insert_with(|| {
            self.last_due.push([None; 7]);
            self.departures.push(Departure {
                route,
                direction: direction.map(Into::into),
                minute,
                run_s,
                weekdays: 0,
                trips: Vec::new(),
            });
            self.departures.len() - 1
        });
        let last_due = &mut self.last_due[departure][day.weekday()];
        *last_due = Some(day).max(*last_due);

        let is_asked = self.asked.is_none_or(|asked| asked == route);
        if row.get(10)? {
            self.cancelled_count += u64::from(is_asked);
            return Ok(());
        }
        let delay_s: Option<i64> = row.get(9)?;
        if is_asked && delay_s.is_some() {
            self.measured_days.insert(day);
        }
        self.trips.push(Trip {
            row_id: row.get(0)?,
            departure,
            day,
            bus: text(4)?.map(|plate| self.buses.of(plate)),
            due_out,
            due_in: due_out + run_s,
            left_late_s: row.get::<_, Option<i64>>(8)?.unwrap_or(0),
            delay_s,
            is_excused: row.get(11)?,
            is_flooded: false,
            layover_s: None,
        });
        Ok(())
    }

    fn set_weekdays(&mut self, route_count: usize) {
        let mut route_ends = vec![None; route_count];
        for (departure, last_due) in self.departures.iter().zip(&self.last_due) {
            let end = &mut route_ends[departure.route];
            *end = last_due.iter().copied().fold(*end, Option::max);
        }
        for (departure, last_due) in self.departures.iter_mut().zip(&self.last_due) {
            let long_ago = route_ends[departure.route].map(|end: Day| end.plus(-RECENT_DAYS));
            for (weekday, last) in last_due.iter().enumerate() {
                departure.weekdays |= u8::from(*last > long_ago) << weekday;
            }
        }
    }
}
