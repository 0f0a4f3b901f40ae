//! What an archive shows of one trip.

use std::collections::BTreeMap;

use ecow::EcoString;

use super::schedule::{Journey, Stop};
use crate::model::archive::Evidence;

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
    /// One for each stop of the trip.
    pub passings: Vec<Passing>,
}

impl Sighting {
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

    /// Takes each stop's time from the pings, unless the feed reported it as past or the stop as skipped.
    pub fn add_pings(&mut self, by_pings: Self) {
        let stops = self.passings.len();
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
