//! Which trip, on which day, a report is about. As with an export's rows, the strongest evidence is tried first: the id,
//! then the route and the minute due out, then an id that is spelt another way.

use std::borrow::Cow;
use std::cell::OnceCell;

use ecow::EcoString;
use foldhash::HashMap;

use super::account::MatchedBy;
use super::message::{TripDescriptor, text, trip_is};
use super::schedule::{Journey, Schedule, Trip};
use super::times::Times;
use crate::ingest::ledger::stored_day;
use crate::model::archive::Fate;
use crate::model::day::{DAY_S, Day};
use crate::model::id::fold;
use crate::model::place_name::route_key;
use crate::model::trip::SAME_RUN_S;

/// Further than this from one day's run, a report is nearer to another's.
const HALF_DAY_S: i64 = DAY_S / 2;
/// How near a run must be where only a part of the id points to it.
const RESPELT_WITHIN_S: i64 = 3600;
/// Ids are far shorter, and a longer one would have too many parts to try.
const LONGEST_RESPELT_ID: usize = 256;

/// What a report says of its trip. Text is empty where it says nothing.
#[derive(Default)]
pub struct Named<'a> {
    pub trip_id: Cow<'a, str>,
    pub route_id: Cow<'a, str>,
    pub direction: Option<u32>,
    pub day: Option<Day>,
    pub start_s: Option<i64>,
    /// One of [`trip_is`].
    pub relationship: i32,
}

impl<'a> Named<'a> {
    pub fn of(trip: &'a TripDescriptor, times: &Times<'_>) -> Self {
        let [id, date, start] = trip.names();
        let (day, start_s) = times.start(&text(date), &text(start));
        Self {
            trip_id: text(id),
            route_id: text(&trip.route_id),
            direction: trip.direction_id,
            day,
            start_s,
            relationship: trip.schedule_relationship,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Moment {
    pub at: i64,
    /// It is a time of the trip itself, and not only that of the report.
    pub is_during: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Match {
    pub journey: Journey,
    /// The report calls the trip something else than the timetable does, and so could be of another.
    pub is_by_other_id: bool,
}

/// Places in [`Schedule::trips`].
type Trips = Vec<u32>;

pub struct Matcher {
    /// Each version of the timetable may have a trip with an id.
    by_id: HashMap<EcoString, Trips>,
    /// By route id and the minute due out.
    by_start: HashMap<(EcoString, i64), Trips>,
    /// Most archives never need it.
    loosely: OnceCell<Loosely>,
    block_days: HashMap<(u32, Day), Option<[Journey; 2]>>,
}

/// Ids with no letter case.
#[derive(Default)]
struct Loosely {
    by_id: HashMap<String, Trips>,
    by_part_of_id: HashMap<String, Trips>,
    /// The ids of the routes that go by a name or an id.
    routes: HashMap<String, Vec<EcoString>>,
}

/// What is left of `id` without a prefix or a suffix, which a mark sets off.
fn parts(id: &str) -> impl Iterator<Item = &str> {
    let marks =
        id.match_indices(|mark: char| id.len() <= LONGEST_RESPELT_ID && !mark.is_alphanumeric());
    marks
        .flat_map(|(at, mark)| [&id[..at], &id[at + mark.len()..]])
        .filter(|part| !part.is_empty())
}

impl Loosely {
    fn of(trips: &[Trip]) -> Self {
        let mut all = Self::default();
        for (place, trip) in (0..).zip(trips) {
            let id = fold(&trip.id);
            for part in parts(&id) {
                all.by_part_of_id
                    .entry(part.into())
                    .or_default()
                    .push(place);
            }
            all.by_id.entry(id).or_default().push(place);
        }
        let routes = trips.iter().map(|trip| (&trip.route_id, &trip.route_label));
        for (id, label) in std::collections::BTreeMap::from_iter(routes) {
            for name in [id, label].into_iter().filter(|name| !name.is_empty()) {
                all.routes
                    .entry(route_key(name))
                    .or_default()
                    .push(id.clone());
            }
        }
        all
    }

    /// The trips whose id is `id` with more or less at one end.
    fn respelt(&self, id: &str) -> Trips {
        let id = fold(id);
        let shorter = parts(&id).filter_map(|part| self.by_id.get(part));
        let mut trips = Trips::from_iter(
            shorter
                .chain(self.by_part_of_id.get(&id))
                .flatten()
                .copied(),
        );
        trips.sort_unstable();
        trips.dedup();
        trips
    }
}

impl Matcher {
    pub fn new(schedule: &Schedule<'_>) -> Self {
        let mut by_start = HashMap::<_, Trips>::default();
        let trips = || (0..).zip(&schedule.trips);
        for (place, trip) in trips().filter(|(_, trip)| !trip.by_headway()) {
            by_start
                .entry((trip.route_id.clone(), trip.start_s / 60))
                .or_default()
                .push(place);
        }
        let mut by_id = HashMap::<_, Trips>::default();
        for (place, trip) in trips() {
            by_id.entry(trip.id.clone()).or_default().push(place);
        }
        Self {
            by_id,
            by_start,
            loosely: OnceCell::new(),
            block_days: HashMap::default(),
        }
    }

    fn loosely(&self, schedule: &Schedule<'_>) -> &Loosely {
        self.loosely.get_or_init(|| Loosely::of(&schedule.trips))
    }

    /// Places in [`Schedule::trips`].
    fn trips_with_id(&self, schedule: &Schedule<'_>, id: &str) -> &[u32] {
        let in_another_case = || {
            let alike = self.loosely(schedule).by_id.get(&fold(id))?;
            let id_of = |trip: u32| &schedule.trips[trip as usize].id;
            let are_one = alike.iter().all(|&trip| id_of(trip) == id_of(alike[0]));
            are_one.then_some(alike)
        };
        match id {
            "" => &[],
            _ => (self.by_id.get(id).or_else(in_another_case)).map_or(&[], |trips| trips),
        }
    }

    /// A place in [`Schedule::trips`], of the version in force on `day`.
    pub fn trip_with_id(&self, schedule: &Schedule<'_>, id: &str, day: Day) -> Option<u32> {
        let versions = &schedule.versions;
        let mut trips = self.trips_with_id(schedule, id).iter().copied();
        trips.find(|&trip| {
            versions.number_of_trip(schedule.trips[trip as usize].trip_no)
                == versions.number_on(Some(day))
        })
    }

    /// The nearest run of a trip with the report's id, or else why there is none. `None` if no trip has that id.
    fn run_by_id(
        &self,
        schedule: &mut Schedule<'_>,
        named: &Named<'_>,
        moment: Moment,
    ) -> Option<Result<Journey, Fate>> {
        let runs = self
            .trips_with_id(schedule, &named.trip_id)
            .iter()
            .filter_map(|&trip| {
                // Unrelated services both have a trip 1.
                if self.disagreements(schedule, trip, named) >= 2 {
                    return None;
                }
                let run = on_its_day(schedule, trip, named, moment);
                let nearness = match run {
                    Ok(run) => (0, schedule.apart_s(run, moment.at)),
                    Err(fate) => (1, (fate == Fate::NotThatDay).into()),
                };
                Some((nearness, run))
            });
        runs.min_by_key(|&(nearness, _)| nearness)
            .map(|(_, run)| run)
    }

    pub fn find(
        &self,
        schedule: &mut Schedule<'_>,
        named: &Named<'_>,
        moment: Moment,
    ) -> Result<(Match, MatchedBy), Fate> {
        let has_id = !named.trip_id.is_empty();
        let found = |journey, is_by_other_id| Match {
            journey,
            is_by_other_id,
        };
        let why = match self.run_by_id(schedule, named, moment) {
            Some(Ok(journey)) => return Ok((found(journey, false), MatchedBy::TripId)),
            Some(Err(Fate::NotThatDay)) => Fate::NotThatDay,
            Some(Err(fate)) => return Err(fate),
            None if has_id || (named.start_s.is_some() && !named.route_id.is_empty()) => {
                Fate::UnknownTrip
            }
            None => return Err(Fate::NoTrip),
        };
        let respelt = match has_id {
            true => self.loosely(schedule).respelt(&named.trip_id),
            false => Trips::new(),
        };
        let mut runs = self.in_slot(schedule, named, moment);
        if runs.len() > 1 && runs.iter().any(|run| respelt.contains(&run.trip)) {
            runs.retain(|run| respelt.contains(&run.trip));
        }
        let mut by = MatchedBy::RouteAndStart;
        if runs.is_empty() {
            by = MatchedBy::RespeltId;
            for trip in respelt {
                if self.disagreements(schedule, trip, named) == 0 {
                    runs.extend(on_its_day(schedule, trip, named, moment));
                }
            }
            if runs
                .iter()
                .all(|&run| moment.is_during && schedule.apart_s(run, moment.at) > RESPELT_WITHIN_S)
            {
                runs.clear();
            }
        }
        match runs[..] {
            [] => Err(why),
            [only] => Ok((found(only, has_id), by)),
            _ => Err(Fate::SeveralTrips),
        }
    }

    /// The timetable's routes that a report's route could be.
    fn routes<'a>(&'a self, schedule: &Schedule<'_>, named: &Named<'_>) -> Vec<&'a EcoString> {
        let alike = self
            .loosely(schedule)
            .routes
            .get(&route_key(&named.route_id));
        let mut routes = Vec::from_iter(alike.into_iter().flatten());
        // One route's id may be another's number.
        if routes.iter().any(|id| id.as_str() == named.route_id) {
            routes.retain(|id| id.as_str() == named.route_id);
        }
        routes.dedup();
        routes
    }

    /// In how many of its route and its start a report is not of `trip`.
    fn disagreements(&self, schedule: &Schedule<'_>, trip: u32, named: &Named<'_>) -> u8 {
        let trip = &schedule.trips[trip as usize];
        let is_other_route =
            !named.route_id.is_empty() && trip.route_id.as_str() != named.route_id && {
                let routes = self.routes(schedule, named);
                !routes.is_empty() && !routes.contains(&&trip.route_id)
            };
        let is_other_start = named.start_s.is_some_and(|start_s| {
            !trip.by_headway() && (start_s / 60 - trip.start_s / 60) % (24 * 60) != 0
        });
        u8::from(is_other_route) + u8::from(is_other_start)
    }

    /// The runs of a report's route and direction that are due out in the minute that it gives.
    fn in_slot(
        &self,
        schedule: &mut Schedule<'_>,
        named: &Named<'_>,
        moment: Moment,
    ) -> Vec<Journey> {
        let Some(start_s) = named.start_s.filter(|_| !named.route_id.is_empty()) else {
            return Vec::new();
        };
        // The timetable may have it late on the day before, which a change of the clocks makes longer or shorter.
        let mut origin = |day| schedule.journey(0, day, 0).due_out;
        let day = named.day.filter(|&day| stored_day(day).is_some());
        let day_before_s = day.map_or(DAY_S, |day| origin(day) - origin(day.plus(-1)));
        let mut minutes = vec![
            start_s / 60,
            (start_s + DAY_S) / 60,
            (start_s + day_before_s) / 60,
        ];
        minutes.dedup();
        let mut runs = Vec::new();
        for route in self.routes(schedule, named) {
            let alike = minutes
                .iter()
                .filter_map(|&minute| self.by_start.get(&(route.clone(), minute)));
            for &trip in alike.flatten() {
                let direction = schedule.trips[trip as usize].direction;
                if direction.zip(named.direction).is_none_or(|(a, b)| a == b) {
                    runs.extend(on_its_day(schedule, trip, named, moment));
                }
            }
        }
        let nearest = runs
            .iter()
            .min_by_key(|&&run| schedule.apart_s(run, moment.at))
            .copied();
        runs.retain(|run| {
            nearest.is_some_and(|nearest| (run.due_out - nearest.due_out).abs() < 60)
        });
        runs
    }

    /// The first trip of the day's work that a bus on `block_id` is doing at `at`.
    pub fn block(
        &mut self,
        schedule: &mut Schedule<'_>,
        block_id: &str,
        at: i64,
    ) -> Result<Journey, Fate> {
        let block_no = schedule.blocks.find(block_id).ok_or(Fate::UnknownBlock)?;
        let today = schedule.clock.day(at);
        let days = [-1, 0, 1].map(|days| {
            let day = today.plus(days);
            *self.block_days.entry((block_no, day)).or_insert_with(|| {
                let runs = schedule.block_on(block_no, day);
                Some([*runs.first()?, *runs.last()?])
            })
        });
        let apart = |[first, last]: [Journey; 2]| match at < last.due_out {
            true => ((first.due_out - at).max(0), first),
            false => (schedule.apart_s(last, at), first),
        };
        match days.into_iter().flatten().map(apart).min() {
            Some((..=SAME_RUN_S, first)) => Ok(first),
            _ if days[1].is_some() => Err(Fate::NotUnderWay),
            _ => Err(Fate::NotThatDay),
        }
    }
}

/// When the run of `trip` that a report names is due out. A feed's own start is no schedule where the timetable has one.
fn start_of(trip: &Trip, named: &Named<'_>) -> Result<i64, Fate> {
    if !trip.by_headway() {
        return Ok(trip.start_s);
    }
    let given_s = named.start_s.ok_or(Fate::NoStartTime)?;
    let readings = [given_s, given_s + DAY_S].into_iter();
    let (start_s, repeat) = readings
        .filter_map(|start_s| Some((start_s, trip.repeat_near(start_s)?)))
        .min_by_key(|(start_s, repeat)| repeat.apart_s(*start_s))
        .ok_or(Fate::NoStartTime)?;
    Ok(match repeat.is_exact {
        true => repeat.departure_by(start_s + 59.min(repeat.headway_s / 2)),
        false => start_s,
    })
}

/// Feeds leave the date out, or give a trip after midnight the calendar's date and not its service day.
fn on_its_day(
    schedule: &mut Schedule<'_>,
    trip: u32,
    named: &Named<'_>,
    moment: Moment,
) -> Result<Journey, Fate> {
    let Moment { at, is_during } = moment;
    let start_s = start_of(&schedule.trips[trip as usize], named)?;
    let around = named
        .day
        .unwrap_or_else(|| schedule.clock.day(at - start_s));
    let nearby = [-1, 0, 1].map(|days| schedule.run_on(trip, around.plus(days), start_s));
    let apart_s = |run: Journey| schedule.apart_s(run, at);
    let nearest = nearby.into_iter().flatten().min_by_key(|&run| apart_s(run));
    let within = |reach_s| nearest.filter(|&run| apart_s(run) <= reach_s);
    let [day_before, as_dated, _] = nearby;
    let found = match (named.day, is_during) {
        (Some(_), true) => as_dated
            .filter(|&run| apart_s(run) <= HALF_DAY_S)
            .or(within(SAME_RUN_S)),
        (Some(_), false) => {
            let reach_s = |run: Journey| {
                if at < run.due_out {
                    HALF_DAY_S
                } else {
                    SAME_RUN_S
                }
            };
            let tonight =
                day_before.filter(|&run| start_s >= DAY_S && apart_s(run) <= reach_s(run));
            tonight.or(as_dated).or(within(0))
        }
        (None, true) => within(HALF_DAY_S),
        // Far from any run, a cancellation is today's, whether it comes early or lingers. Nothing is yesterday's.
        (None, false) => {
            let today = schedule.clock.day(at);
            let is_cancelled = matches!(named.relationship, trip_is::CANCELED | trip_is::DELETED);
            let is_todays = is_cancelled || nearest.is_some_and(|run| run.day < today);
            let todays = nearby
                .into_iter()
                .flatten()
                .find(|run| is_todays && run.day == today);
            within(SAME_RUN_S).or(todays).or(within(HALF_DAY_S))
        }
    };
    found.ok_or(match named.day.and(as_dated) {
        Some(_) => Fate::FarFromSchedule,
        None => Fate::NotThatDay,
    })
}
