//! Trips that the timetable does not have. Each gets a row, and no time.

use std::collections::BTreeMap;

use ecow::EcoString;

use super::matching::{Matcher, Named};
use super::message::trip_is;
use super::schedule::Schedule;
use crate::model::day::Day;

/// By day and id, each with its route.
#[derive(Default)]
pub struct Added(pub BTreeMap<(Day, EcoString), EcoString>);

/// The id and date that a copy of a trip has of its own.
pub type OwnName<'a> = Option<(&'a str, Option<Day>)>;

impl Added {
    /// Gives whether `named` is such a trip.
    pub fn note(
        &mut self,
        schedule: &Schedule<'_>,
        matcher: &Matcher,
        named: &Named<'_>,
        own: OwnName<'_>,
        at: i64,
    ) -> bool {
        let timetabled = |id| {
            matcher
                .trip_with_id(
                    schedule,
                    id,
                    named.day.unwrap_or_else(|| schedule.clock.day(at)),
                )
                .map(|trip| &schedule.trips[trip as usize])
        };
        let copied = match named.relationship {
            trip_is::ADDED | trip_is::DUPLICATED => timetabled(&named.trip_id),
            trip_is::NEW => None,
            // A trip that runs at a headway is called unscheduled too.
            trip_is::UNSCHEDULED if timetabled(&named.trip_id).is_none() => None,
            _ => return false,
        };
        let route_id = copied.map_or(&*named.route_id, |trip| trip.route_id.as_str());
        let (id, day) = own.map_or((&*named.trip_id, named.day), |(id, day)| {
            (id, day.or(named.day))
        });
        if id.is_empty() || route_id.is_empty() {
            return true;
        }
        let today = schedule.clock.day(at);
        let day = day
            .filter(|day| (day.0 - today.0).abs() <= 1)
            .unwrap_or(today);
        // A copy of a timetabled trip must not be taken for that trip.
        let id = match timetabled(id) {
            Some(_) => format!("{id} (added)").into(),
            None => id.into(),
        };
        let route = self.0.entry((day, id)).or_insert_with(|| route_id.into());
        if route_id < route.as_str() {
            *route = route_id.into();
        }
        true
    }
}
