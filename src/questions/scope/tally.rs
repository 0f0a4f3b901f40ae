//! Running totals over scanned rows.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::scan::Trip;
use crate::model::delays::Delays;
use crate::model::policy::Evidence;
use crate::model::rounding::percent;
use crate::model::stats::Share;
use crate::model::trip::Status;
use crate::model::words::{count, number};
use crate::store::cache::block::Column;
use crate::store::meta::Meta;

/// Leaving more than this early is an early departure.
const EARLY_DEPARTURE_S: i32 = 60;

#[derive(Debug, Clone, Default)]
pub struct Counts {
    by_status: [u64; Status::ALL.len()],
    pub late: u64,
    conflicting_rows: u64,
    conflicts: BTreeSet<i32>,
}

impl Counts {
    /// Gives back the delay of a clean trip.
    #[inline(always)]
    pub fn add(&mut self, trip: Trip<'_>, late_from_s: i32) -> Option<i32> {
        self.by_status[trip.status as usize] += 1;
        let delay_s = trip.scored_delay_s();
        match delay_s {
            Some(delay_s) => self.late += u64::from(delay_s >= late_from_s),
            None => self.add_conflict(trip),
        }
        delay_s
    }

    #[cold]
    fn add_conflict(&mut self, trip: Trip<'_>) {
        if let Some(group) = trip
            .get(Column::ConflictGroup)
            .filter(|_| trip.status == Status::Flagged)
        {
            self.conflicting_rows += 1;
            self.conflicts.insert(group);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.by_status
            .iter_mut()
            .zip(other.by_status)
            .for_each(|(mine, theirs)| *mine += theirs);
        self.late += other.late;
        self.conflicting_rows += other.conflicting_rows;
        self.conflicts.extend(&other.conflicts);
    }

    pub fn of(&self, status: Status) -> u64 {
        self.by_status[status as usize]
    }

    pub fn rows(&self) -> u64 {
        self.by_status.iter().sum()
    }

    pub fn accounting(&self) -> Accounting {
        Accounting::new(|status| self.of(status))
    }

    /// Late and clean.
    pub fn share(&self) -> Share {
        (self.late, self.of(Status::Clean))
    }

    pub fn evidence(&self) -> Evidence {
        Evidence {
            clean: self.of(Status::Clean),
            late: self.late,
            doubtful: self.of(Status::Flagged) - self.conflicting_rows
                + self.conflicts.len() as u64,
            cancelled: self.of(Status::Cancelled),
        }
    }
}

/// Rows by status; they add up to `rows_read`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Accounting {
    pub rows_read: u64,
    pub clean_count: u64,
    pub flagged_count: u64,
    pub duplicate_count: u64,
    /// Rows marked so. Where the export marks none, 0 does not mean that every trip ran.
    pub cancelled_count: u64,
    pub not_in_service_count: u64,
    pub superseded_count: u64,
}

impl Accounting {
    /// Of a whole file, as ingest counted it.
    pub fn in_meta(meta: &Meta) -> Self {
        Self::new(|status| meta.count(&format!("{status}_count")))
    }

    fn new(of: impl Fn(Status) -> u64) -> Self {
        Self {
            rows_read: Status::ALL.iter().map(|&status| of(status)).sum(),
            clean_count: of(Status::Clean),
            flagged_count: of(Status::Flagged),
            duplicate_count: of(Status::Duplicate),
            cancelled_count: of(Status::Cancelled),
            not_in_service_count: of(Status::NotInService),
            superseded_count: of(Status::Superseded),
        }
    }
}

/// "140 rows = 135 clean + 4 flagged + 1 duplicate".
impl std::fmt::Display for Accounting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [clean, flagged, duplicate] =
            [self.clean_count, self.flagged_count, self.duplicate_count].map(number);
        write!(
            f,
            "{} = {clean} clean + {flagged} flagged + {duplicate} duplicate",
            count(self.rows_read, "row")
        )?;
        let rarer = [
            (self.cancelled_count, "cancelled"),
            (self.not_in_service_count, "not in service"),
            (self.superseded_count, "superseded"),
        ];
        rarer
            .iter()
            .filter(|(rows, _)| *rows > 0)
            .try_for_each(|(rows, name)| write!(f, " + {} {name}", number(*rows)))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Sample {
    pub counts: Counts,
    pub delays: Delays,
}

impl Sample {
    #[inline(always)]
    fn add(&mut self, trip: Trip<'_>, late_from_s: i32) {
        if let Some(delay_s) = self.counts.add(trip, late_from_s) {
            self.delays.add(delay_s);
        }
    }

    fn merge(&mut self, other: &Self) {
        self.counts.merge(&other.counts);
        self.delays.merge(&other.delays);
    }
}

#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub official: Sample,
    /// The same without excepted rows, from the moment that one is met.
    pub adjusted: Option<Box<Sample>>,
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, trip: Trip<'_>, late_from_s: i32) {
        match &mut self.adjusted {
            None if trip.is_excepted => self.adjusted = Some(self.official.clone().into()),
            Some(adjusted) if !trip.is_excepted => adjusted.add(trip, late_from_s),
            _ => {}
        }
        self.official.add(trip, late_from_s);
    }

    pub fn merge(&mut self, other: &Self) {
        if self.adjusted.is_some() || other.adjusted.is_some() {
            let adjusted = self
                .adjusted
                .get_or_insert_with(|| self.official.clone().into());
            adjusted.merge(other.adjusted.as_deref().unwrap_or(&other.official));
        }
        self.official.merge(&other.official);
    }

    /// Clean trips that no exception covers.
    pub fn add_clean(&mut self, delays_s: &[i32], late_from_s: i32) {
        for sample in std::iter::once(&mut self.official).chain(self.adjusted.as_deref_mut()) {
            sample.counts.by_status[Status::Clean as usize] += delays_s.len() as u64;
            sample.counts.late += delays_s
                .iter()
                .filter(|&&delay_s| delay_s >= late_from_s)
                .count() as u64;
            sample.delays.extend(delays_s);
        }
    }

    pub fn counts(&self) -> &Counts {
        &self.official.counts
    }
}

/// Sums over clean trips; each is `None` until a trip has what it needs.
#[derive(Debug, Clone, Default)]
pub struct RiderTally {
    early_departures: Option<u64>,
    seats_on_late_trips: Option<u64>,
    load: Share,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Riders {
    /// Clean trips that left more than a minute early.
    early_departure_count: Option<u64>,
    seats_on_late_trips: Option<u64>,
    /// Booked seats over capacity.
    load_pct: Option<f64>,
}

impl RiderTally {
    #[inline(always)]
    pub fn add(&mut self, trip: Trip<'_>, late_from_s: i32) {
        let Some(delay_s) = trip.scored_delay_s() else {
            return;
        };
        if let Some(departure_delay_s) = trip.get(Column::DepartureDelayS) {
            *self.early_departures.get_or_insert(0) +=
                u64::from(departure_delay_s < -EARLY_DEPARTURE_S);
        }
        if let Some(seats) = trip
            .get(Column::BookedSeats)
            .map(|seats| u64::from(seats as u16))
        {
            *self.seats_on_late_trips.get_or_insert(0) += seats * u64::from(delay_s >= late_from_s);
            if let Some(capacity @ 1..) = trip.get(Column::Capacity) {
                self.load = (self.load.0 + seats, self.load.1 + capacity as u64);
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        let sum = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(|a, b| a + b);
        self.early_departures = sum(self.early_departures, other.early_departures);
        self.seats_on_late_trips = sum(self.seats_on_late_trips, other.seats_on_late_trips);
        self.load = (self.load.0 + other.load.0, self.load.1 + other.load.1);
    }

    pub fn riders(&self) -> Riders {
        Riders {
            early_departure_count: self.early_departures,
            seats_on_late_trips: self.seats_on_late_trips,
            load_pct: percent(self.load.0, self.load.1),
        }
    }
}

/// Totals by a small number, such as a day or a vehicle. Rows with none come first.
#[derive(Debug, Default)]
pub struct Groups<T> {
    /// The key of `slots[0]`.
    first: i32,
    slots: Vec<Option<Box<T>>>,
    keyless: Option<T>,
}

impl<T: Default> Groups<T> {
    /// No key that ingest writes is this far from another, so a doctored one cannot exhaust memory.
    const MAX_SPAN: u32 = 1 << 25;

    #[inline(always)]
    pub fn at(&mut self, key: Option<i32>) -> &mut T {
        let is_in_reach = |key: &i32| (key.wrapping_sub(self.first) as usize) < self.slots.len();
        match key
            .filter(is_in_reach)
            .or_else(|| key.filter(|&key| self.widen(key)))
        {
            Some(key) => self.slots[(key - self.first) as usize].get_or_insert_default(),
            None => self.keyless.get_or_insert_default(),
        }
    }

    #[cold]
    fn widen(&mut self, key: i32) -> bool {
        if key as u32 >= Self::MAX_SPAN {
            return false;
        }
        if self.slots.is_empty() {
            self.first = key;
        }
        if key < self.first {
            // Doubling keeps a run of falling keys from copying the slots each time.
            let first = key.min(self.first - self.slots.len() as i32).max(0);
            self.slots.splice(..0, (first..self.first).map(|_| None));
            self.first = first;
        }
        self.slots.resize_with(
            self.slots.len().max((key - self.first) as usize + 1),
            || None,
        );
        true
    }

    pub fn get(&self, key: i32) -> Option<&T> {
        self.slots
            .get(key.wrapping_sub(self.first) as usize)?
            .as_deref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Option<i32>, &T)> {
        self.keyless
            .iter()
            .map(|total| (None, total))
            .chain(self.keyed().map(|(key, total)| (Some(key), total)))
    }

    pub fn keyed(&self) -> impl Iterator<Item = (i32, &T)> {
        (self.first..)
            .zip(&self.slots)
            .filter_map(|(key, slot)| Some((key, slot.as_deref()?)))
    }
}

impl Groups<Counts> {
    /// Late and clean, for each key with a clean trip.
    pub fn shares(&self) -> Vec<Share> {
        self.keyed()
            .map(|(_, counts)| counts.share())
            .filter(|share| share.1 > 0)
            .collect()
    }
}
