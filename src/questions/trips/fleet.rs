//! A route's buses, each set against the others at the same hours.

use std::collections::BTreeMap;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::id::natural_order;
use crate::model::stats::days::Days;
use crate::model::stats::peers::{Member, Part, day_effect};
use crate::model::stats::{SIGNIFICANCE, Share};
use crate::questions::figures::counts::clean;
use crate::questions::figures::tally::Tally;
use crate::questions::scope::dimension::{self, Dimension};
use crate::questions::scope::rows::Scope;
use crate::store::grouping::Grouping;

/// Whatever `--min-trips` is, no bus is blamed on fewer.
const LEAST_TRIPS: u64 = 5;
/// The exact test is tried on this many of the buses that look worst.
const SUSPECTS: usize = 3;

/// Late shares by bus and by one other key.
struct Table {
    by_bus: BTreeMap<String, BTreeMap<String, Share>>,
    all: BTreeMap<String, Share>,
}

impl Table {
    fn read(cx: &Context<'_>, scope: &Scope<'_>, by: &Dimension) -> Result<Self> {
        let tally = Tally::of(
            cx,
            scope,
            Grouping::counted([dimension::VEHICLE.term(), by.term()]).only([clean()]),
        )?;
        let cells = tally.counts_by(cx, &format!("each bus by {}", by.name), |row| {
            Ok(row
                .get::<_, Option<String>>("key")?
                .zip(row.get::<_, Option<String>>("key_2")?))
        })?;
        let mut table = Self {
            by_bus: BTreeMap::new(),
            all: BTreeMap::new(),
        };
        for cell in cells {
            let (bus, key) = cell.key;
            let all = table.all.entry(key.clone()).or_default();
            *all = all.plus(cell.evidence.share());
            table
                .by_bus
                .entry(bus)
                .or_default()
                .insert(key, cell.evidence.share());
        }
        Ok(table)
    }

    /// A part for every key, whether or not the bus has a trip there.
    fn parts(&self, bus: &str) -> Vec<Part> {
        let own = |key| {
            self.by_bus
                .get(bus)
                .and_then(|own| own.get(key))
                .copied()
                .unwrap_or_default()
        };
        self.all
            .iter()
            .map(|(key, &all)| Part { own: own(key), all })
            .collect()
    }
}

pub struct Bus {
    pub plate: String,
    pub by_hour: Member,
}

pub struct Fleet {
    /// In natural order of plate.
    pub buses: Vec<Bus>,
    by_day: Table,
    least_trips: u64,
}

impl Fleet {
    pub fn read(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Self> {
        let by_hour = Table::read(cx, scope, &dimension::HOUR)?;
        let bus = |plate: &String| Bus {
            plate: plate.clone(),
            by_hour: Member(by_hour.parts(plate)),
        };
        let mut buses: Vec<Bus> = by_hour.by_bus.keys().map(bus).collect();
        buses.sort_by(|a, b| natural_order(&a.plate, &b.plate));
        Ok(Self {
            buses,
            by_day: Table::read(cx, scope, &dimension::DAY)?,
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
