//! What an archive shows of one trip.

use std::collections::BTreeMap;

use ecow::EcoString;

use super::schedule::{Journey, Stop};
use crate::model::archive::Evidence;

/// No bus runs this far ahead of its timetable. One that seems to is on another trip, or its clock is an hour out.
const FAR_AHEAD_S: i64 = 20 * 60;

#[derive(Debug, Clone, Copy)]
pub struct Timed {
    pub at: u32,
    pub evidence: Evidence,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Passing {
    pub arrival: Option<Timed>,
    pub departure: Option<Timed>,
    pub is_skipped: bool,
}

impl Passing {
    /// The time that the visit is judged on.
    pub fn judged(&self, is_last: bool) -> Option<Timed> {
        if is_last {
            self.arrival.or(self.departure)
        } else {
            self.departure.or(self.arrival)
        }
    }
}

pub struct Sighting {
    pub journey: Journey,
    pub vehicle: EcoString,
    pub is_cancelled: bool,
    /// The feed replaced or modified it.
    pub is_altered: bool,
    /// The first of its times, where all were so early that they have been set aside.
    pub far_ahead: Option<u32>,
    /// One for each stop of the trip.
    pub passings: Vec<Passing>,
}

impl Sighting {
    pub fn new(journey: Journey, vehicle: &str, passings: Vec<Passing>) -> Self {
        Self {
            journey,
            vehicle: vehicle.into(),
            is_cancelled: false,
            is_altered: false,
            far_ahead: None,
            passings,
        }
    }

    fn timed_count(&self) -> usize {
        self.passings
            .iter()
            .filter(|passing| passing.judged(false).is_some())
            .count()
    }

    /// The archive shows something of what became of it.
    pub fn is_seen(&self) -> bool {
        self.is_cancelled || self.far_ahead.is_some() || self.timed_count() > 0
    }

    pub fn set_aside_if_far_ahead(&mut self, stops: &[Stop]) {
        let timed = || {
            self.passings
                .iter()
                .zip(stops)
                .filter_map(|(passing, stop)| Some((passing.judged(false)?.at, stop)))
        };
        let is_far_ahead = |(at, stop): (u32, &Stop)| {
            self.journey.due_out + i64::from(stop.due_s[0]) - i64::from(at) >= FAR_AHEAD_S
        };
        if let Some((first, _)) = timed().next().filter(|_| timed().all(is_far_ahead)) {
            self.far_ahead = Some(first);
            for passing in &mut self.passings {
                (passing.arrival, passing.departure) = (None, None);
            }
        }
    }

    pub fn departure(&self) -> Option<Timed> {
        self.passings.first()?.departure
    }

    pub fn arrival(&self) -> Option<Timed> {
        self.passings.last()?.arrival
    }

    /// In order of id. A stop that the trip calls at twice is left out, since an export may have only one of the calls.
    pub fn departures_between(&self, stops: &[Stop]) -> Vec<(EcoString, Timed)> {
        let mut by_id = BTreeMap::new();
        let between = 1..stops.len().saturating_sub(1);
        for (place, (stop, passing)) in stops.iter().zip(&self.passings).enumerate() {
            by_id
                .entry(&stop.id)
                .and_modify(|earlier| *earlier = None)
                .or_insert(passing.departure.filter(|_| between.contains(&place)));
        }
        let timed = by_id.into_iter();
        timed
            .filter_map(|(id, left)| Some((id.clone(), left?)))
            .collect()
    }

    /// Takes each stop's time from the pings, unless the feed reported it as past or the stop as skipped. A bus that
    /// ran most of the way, and to the end, was not cancelled.
    pub fn add_pings(&mut self, by_pings: Self) {
        let stops = self.passings.len();
        if self.is_cancelled && by_pings.arrival().is_some() && 2 * by_pings.timed_count() > stops {
            self.is_cancelled = false;
            if self.passings.iter().all(|passing| passing.is_skipped) {
                self.passings.fill(Passing::default());
            }
        }
        self.far_ahead = self.far_ahead.or(by_pings.far_ahead);
        for (place, (own, other)) in (1..).zip(self.passings.iter_mut().zip(by_pings.passings)) {
            let basis = |passing: &Passing| {
                let time = if place == stops {
                    passing.arrival
                } else {
                    passing.departure
                };
                time.map(|time| time.evidence.basis())
            };
            if !own.is_skipped
                && basis(&other).is_some_and(|other| basis(own).is_none_or(|own| other < own))
            {
                *own = other;
            }
        }
        if !by_pings.vehicle.is_empty() {
            self.vehicle = by_pings.vehicle;
        }
    }
}
