//! Pairs each trip of the export with at most one run of the timetable, and the other way round.

use std::num::NonZeroU32;

use foldhash::HashSet;

use super::export_trip::ExportTrip;
use super::links::Links;
use super::schedule::{Run, Schedule};
use crate::model::day::Day;
use crate::model::named_enum;
use crate::model::trip::Status;

named_enum! {
    MatchedBy {
        TripId = "trip_id",
        RouteAndDeparture = "route_and_departure",
        RouteAndArrival = "route_and_arrival",
    }
}

#[derive(Clone, Copy)]
pub struct MatchedRun {
    pub run_no: u32,
    pub by: MatchedBy,
}

/// A row of `gtfs_matches`.
pub struct Match<'a> {
    pub trip: &'a ExportTrip,
    pub route_no: u32,
    pub day: Day,
    pub run: Option<MatchedRun>,
    pub retimed: bool,
}

/// The evidence for a match. Every trip is tried with one before any is tried with a weaker.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    IdAndTime,
    RouteAndBothTimes,
    /// An id alone is not enough: unrelated services both have a trip 1.
    IdAndRoute,
    RouteAndTime,
    RouteAndHeadway,
}

pub fn match_all<'a>(
    schedule: &'a Schedule,
    trips: &'a [ExportTrip],
    links: &Links,
) -> Vec<Match<'a>> {
    use Likeness::*;
    let mut matcher = Matcher {
        schedule,
        links,
        taken: HashSet::default(),
        settled_conflicts: HashSet::default(),
        matches: Vec::new(),
    };
    let is_a_trip =
        |trip: &&ExportTrip| !matches!(trip.status, Status::Duplicate | Status::NotInService);
    let (mut waiting, mut others): (Vec<_>, Vec<_>) = trips.iter().partition(is_a_trip);
    // Where two rows could take one run, the clean one gets it.
    waiting.sort_by_key(|trip| trip.status);
    for evidence in [IdAndTime, RouteAndBothTimes] {
        waiting.retain(|trip| !matcher.settle(trip, evidence));
    }
    // An export that numbers its own trips shares ids with the timetable by chance. So ids come
    // before times only on a route and day where some trip with such an id has been retimed.
    let is_retimed =
        |trip: &&&ExportTrip| trip.known_id.is_some() && matcher.find(trip, RouteAndTime).is_none();
    let retimed: HashSet<_> = waiting
        .iter()
        .filter(is_retimed)
        .map(|trip| (trip.route, trip.day))
        .collect();
    waiting.retain(|trip| {
        retimed.contains(&(trip.route, trip.day)) || !matcher.settle(trip, RouteAndTime)
    });
    for evidence in [IdAndRoute, RouteAndTime, RouteAndHeadway] {
        waiting.retain(|trip| !matcher.settle(trip, evidence));
    }
    // These are not trips of their own, but a run that one of them names is not absent.
    for evidence in [IdAndTime, IdAndRoute] {
        others.retain(|trip| !matcher.settle(trip, evidence));
    }
    for trip in waiting {
        if trip
            .conflict_group
            .is_none_or(|group| matcher.settled_conflicts.insert(group))
        {
            let route_no = matcher.routes(trip).next().unwrap_or(0);
            matcher.matches.push(Match {
                trip,
                route_no,
                day: trip.day,
                run: None,
                retimed: false,
            });
        }
    }
    matcher.matches
}

struct Matcher<'a, 'b> {
    schedule: &'a Schedule,
    links: &'b Links,
    taken: HashSet<(Day, u32)>,
    /// Rows that contest one date and id are one trip, unless the timetable repeats that id at their times.
    settled_conflicts: HashSet<NonZeroU32>,
    matches: Vec<Match<'a>>,
}

impl<'a> Matcher<'a, '_> {
    /// Whether `trip` was given a run.
    fn settle(&mut self, trip: &'a ExportTrip, evidence: Likeness) -> bool {
        let is_settled = trip
            .conflict_group
            .is_some_and(|group| self.settled_conflicts.contains(&group));
        let is_repeated = trip
            .known_id
            .is_some_and(|id| self.schedule.runs_of_id[id as usize].len() > 1);
        let is_by_id = matches!(evidence, Likeness::IdAndTime | Likeness::IdAndRoute);
        if is_settled && !(is_repeated && is_by_id) {
            return false;
        }
        let Some((day, run)) = self.find(trip, evidence) else {
            return trip
                .an_hour_on
                .as_ref()
                .is_some_and(|trip| self.settle(trip, evidence));
        };
        self.taken.insert((day, run.run_no));
        self.settled_conflicts.extend(trip.conflict_group);
        let by = match trip.departure_min {
            _ if is_by_id => MatchedBy::TripId,
            Some(_) => MatchedBy::RouteAndDeparture,
            None => MatchedBy::RouteAndArrival,
        };
        let departure = self.schedule.minute_of(day, trip.departure_min);
        let retimed =
            departure.is_some_and(|minute| minute != run.start_s / 60) && run.headway_s.is_none();
        self.matches.push(Match {
            trip,
            route_no: run.route_no,
            day,
            run: Some(MatchedRun {
                run_no: run.run_no,
                by,
            }),
            retimed,
        });
        true
    }

    fn find(&self, trip: &ExportTrip, evidence: Likeness) -> Option<(Day, &'a Run)> {
        let schedule = self.schedule;
        let is_free = |(day, run): &(Day, &Run)| !self.taken.contains(&(*day, run.run_no));
        let mut in_slot = self
            .routes(trip)
            .flat_map(|route_no| schedule.in_slot(trip, route_no))
            .filter(is_free);
        let nominal = || {
            self.routes(trip)
                .flat_map(|route_no| schedule.within_headway(trip, route_no))
                .filter(is_free)
        };
        let nearest = |&(day, run): &(Day, &Run)| schedule.nearness(trip, day, run);
        match evidence {
            Likeness::IdAndTime => schedule.with_id_and_time(trip).find(is_free),
            Likeness::RouteAndBothTimes => in_slot.find(|&(day, run)| {
                trip.departure_min.is_some() && schedule.arrives_alike(trip, day, run)
            }),
            Likeness::IdAndRoute => {
                let is_on_route =
                    |run: &&Run| self.routes(trip).any(|route_no| route_no == run.route_no);
                let on_route = schedule.with_id(trip).filter(is_on_route);
                let dated = on_route.filter_map(|run| Some((schedule.day_of(trip, run)?, run)));
                let mut runs =
                    dated.filter(|(day, run)| schedule.calendar.runs(run.service_no, *day));
                match (runs.next()?, runs.next()) {
                    (only, None) => Some(only).filter(is_free),
                    // One id covers every repeat of a trip.
                    _ => nominal()
                        .filter(|(_, run)| trip.known_id == Some(run.id))
                        .min_by_key(nearest),
                }
            }
            Likeness::RouteAndTime => in_slot.next(),
            Likeness::RouteAndHeadway => nominal().min_by_key(nearest),
        }
    }

    fn routes(&self, trip: &ExportTrip) -> impl Iterator<Item = u32> {
        trip.route
            .into_iter()
            .flat_map(|route| self.links[route as usize].iter().copied())
    }
}
