//! A route's buses, each set against the others at the same hours.

use super::members::Members;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::id::natural_order;
use crate::model::stats::SIGNIFICANCE;
use crate::model::stats::days::Days;
use crate::model::stats::peers::{Member, Part, day_effect};
use crate::questions::scope::dimension;
use crate::questions::scope::rows::Scope;

/// Whatever `--min-trips` is, no bus is blamed on fewer.
const LEAST_TRIPS: u64 = 5;
/// The exact test is tried on this many of the buses that look worst.
const SUSPECTS: usize = 3;

pub struct Bus {
    pub plate: String,
    pub by_hour: Member,
}

pub struct Fleet {
    /// In natural order of plate.
    pub buses: Vec<Bus>,
    by_day: Members,
    least_trips: u64,
}

impl Fleet {
    pub fn read(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Self> {
        let by_hour = Members::read(cx, scope, dimension::VEHICLE.term(), &dimension::HOUR)?;
        let bus = |plate: &String| Bus {
            plate: plate.clone(),
            by_hour: Member(by_hour.parts(plate)),
        };
        let mut buses: Vec<Bus> = by_hour.by_member.keys().map(bus).collect();
        buses.sort_by(|a, b| natural_order(&a.plate, &b.plate));
        Ok(Self {
            buses,
            by_day: Members::read(cx, scope, dimension::VEHICLE.term(), &dimension::DAY)?,
            least_trips: cx.policy.min_trips.max(LEAST_TRIPS),
        })
    }

    pub fn is_enough(&self, trips: u64) -> bool {
        trips >= self.least_trips
    }

    /// The chance that the worst of these buses would look as bad as `member`, were they all alike.
    pub fn chance(&self, plate: &str, member: &Member) -> f64 {
        let searched = self
            .buses
            .iter()
            .filter(|bus| self.is_enough(bus.by_hour.share().total))
            .count();
        (member.chance(day_effect(&self.by_day.parts(plate))) * searched.max(1) as f64).min(1.0)
    }

    /// The bus that is late more often than others at the same hours, beyond chance.
    pub fn standing_out(&self) -> Option<&Bus> {
        let mut suspects: Vec<&Bus> = self
            .buses
            .iter()
            .filter(|bus| self.is_enough(bus.by_hour.comparable_trips()))
            .collect();
        suspects.sort_by(|a, b| b.by_hour.score().total_cmp(&a.by_hour.score()));
        suspects
            .into_iter()
            .take(SUSPECTS)
            .find(|bus| self.chance(&bus.plate, &bus.by_hour) <= SIGNIFICANCE)
    }

    /// Whether `bus` would stand out if the hours were ignored, and runs mostly hours that others do not.
    pub fn is_confounded(&self, bus: &Bus) -> bool {
        let own = bus.by_hour.share();
        let all = self.days(None).share;
        self.is_enough(own.total)
            && 2 * bus.by_hour.comparable_trips() < own.total.min(all.total - own.total)
            && self.chance(&bus.plate, &Member(vec![Part { own, all }])) <= SIGNIFICANCE
    }

    /// The days of every bus but `without`.
    pub fn days(&self, without: Option<&Bus>) -> Days {
        let parts = self.by_day.parts(without.map_or("", |bus| &bus.plate));
        Days::of(parts.into_iter().map(|day| day.all.minus(day.own)))
    }

    pub fn days_of(&self, bus: &Bus) -> Days {
        Days::of(self.by_day.parts(&bus.plate).into_iter().map(|day| day.own))
    }
}
