//! Every row read, in 64 bytes each, so that ten million can be sorted and compared in memory.

use std::cmp::Ordering;
use std::num::{NonZeroU16, NonZeroU32};

use ecow::EcoString;
use foldhash::HashMap;
use nonmax::{NonMaxI16, NonMaxU16};
use rayon::prelude::*;
use serde::Deserialize;

use super::kept::cells::Cells;
use super::names::Names;
pub use super::origin::Origin;
use super::visits::calls::{Call, Calls};
use crate::model::aliases::{Aliases, DEVICE, ROUTE, VEHICLE};
use crate::model::day::Day;
use crate::model::flag::{Code, Severity};
use crate::model::id::{fold, natural_order};
use crate::model::named_enum;
use crate::model::policy::Corrections;
use crate::model::trip::{Field, Status};

#[derive(Debug, Clone)]
pub struct Row {
    /// Empty where there is none.
    pub trip_id: EcoString,
    /// Unix seconds, in the order of [`Field::TIMES`].
    pub times: [Option<NonZeroU32>; 4],
    /// Numbers in the ledger's [`Names`]; 0 for none.
    pub route: u32,
    pub vehicle: u32,
    pub device: u32,
    pub line: u32,
    /// One more than the place of its first flag in [`Ledger::flags`].
    pub first_flag: Option<NonZeroU32>,
    pub day: Option<NonZeroU16>,
    pub offset_min: Option<NonMaxI16>,
    pub source: u16,
    pub booked_seats: Option<NonMaxU16>,
    pub capacity: Option<NonMaxU16>,
    pub status: Status,
    pub declared: Option<Status>,
}

const _: () = assert!(size_of::<Row>() <= 64);

impl Row {
    #[inline]
    pub fn time(&self, field: Field) -> Option<i64> {
        self.times[field as usize].map(|time| time.get().into())
    }

    #[inline]
    pub fn between(&self, from: Field, to: Field) -> Option<i64> {
        Some(self.time(to)? - self.time(from)?)
    }

    #[inline]
    pub fn arrival_delay_s(&self) -> Option<i64> {
        self.between(Field::ScheduledArrival, Field::ActualArrival)
    }

    #[inline]
    pub fn first_scheduled(&self) -> Option<i64> {
        self.time(Field::ScheduledDeparture)
            .or(self.time(Field::ScheduledArrival))
    }

    #[inline]
    pub fn service_day(&self) -> Option<Day> {
        self.day.map(|day| Day(day.get().into()))
    }

    pub fn origin(&self) -> Origin {
        Origin {
            source: self.source,
            line: self.line,
        }
    }

    /// Lower for a row of a later export, where later wins. Otherwise all are of one age.
    pub fn age(&self, corrections: Corrections) -> u16 {
        match corrections {
            Corrections::LaterWins => u16::MAX - self.source,
            Corrections::Conflict => 0,
        }
    }

    /// Days since 1970, or 0 for no date.
    #[inline]
    pub fn day_no(&self) -> u16 {
        self.day.map_or(0, NonZeroU16::get)
    }
}

pub fn stored_day(day: Day) -> Option<NonZeroU16> {
    NonZeroU16::new(u16::try_from(day.0).ok()?)
}

pub fn stored_time(unix_s: i64) -> Option<NonZeroU32> {
    NonZeroU32::new(u32::try_from(unix_s).ok()?)
}

#[derive(Debug, Clone)]
pub struct Flag {
    pub code: Code,
    pub severity: Severity,
    pub field: Option<Field>,
    pub text: EcoString,
    /// The next flag belongs to the same row.
    has_next: bool,
}

impl Flag {
    pub fn new(code: Code, field: Option<Field>, text: &str) -> Self {
        Self {
            code,
            severity: code.severity(),
            field,
            text: text.into(),
            has_next: false,
        }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

named_enum! {
    SkipKind {
        AboveHeader = "above_header",
        Empty = "empty",
        RepeatedHeader = "repeated_header",
        NotATrip = "not_a_trip",
    }
}

/// Its text is not kept: a title or a footer often names somebody.
#[derive(Debug, Clone, Deserialize)]
pub struct SkippedLine {
    #[serde(rename = "source_id")]
    pub source: u16,
    #[serde(rename = "source_line")]
    pub line: u32,
    pub line_count: u32,
    pub kind: SkipKind,
}

/// A row's ids in the timetable; empty where the export gives none. Few exports do, so a [`Row`] has no room for them.
#[derive(Debug, Clone)]
pub struct Link {
    pub scheduled_trip_id: EcoString,
    pub stop_id: EcoString,
}

#[derive(Debug, Default)]
pub struct Ledger {
    pub rows: Vec<Row>,
    flags: Vec<Flag>,
    pub routes: Names,
    pub vehicles: Names,
    pub devices: Names,
    /// Rows by route and label.
    pub labels: HashMap<(u32, EcoString), u64>,
    pub skipped: Vec<SkippedLine>,
    pub calls: Calls,
    pub links: HashMap<Origin, Link>,
    /// Of one export, until it joins the others.
    pub cells: Cells,
}

impl Ledger {
    /// Adds a row with the status that it has on its own, before it is compared with others.
    #[inline]
    pub fn push(&mut self, mut row: Row, flags: &mut Vec<Flag>) {
        self.attach(&mut row, flags);
        self.rows.push(row);
    }

    /// Changes a row or its flags, before it is compared with others.
    pub fn amend(&mut self, place: usize, change: impl FnOnce(&mut Row, &mut Vec<Flag>)) {
        let mut row = self.rows[place].clone();
        let mut flags = self.flags_of(&row).to_vec();
        row.first_flag = None;
        change(&mut row, &mut flags);
        self.attach(&mut row, &mut flags);
        self.rows[place] = row;
    }

    #[inline]
    fn attach(&mut self, row: &mut Row, flags: &mut Vec<Flag>) {
        let excluded = flags.iter().any(|flag| flag.severity == Severity::Exclude);
        row.status = if excluded {
            Status::Flagged
        } else {
            row.declared.unwrap_or(Status::Clean)
        };
        if let Some((last, others)) = flags.split_last_mut() {
            last.has_next = false;
            others.iter_mut().for_each(|flag| flag.has_next = true);
            row.first_flag = NonZeroU32::new(self.flags.len() as u32 + 1);
            self.flags.append(flags);
        }
    }

    /// With those that an amended row no longer has.
    pub fn flag_count(&self) -> usize {
        self.flags.len()
    }

    #[inline]
    pub fn flags_of(&self, row: &Row) -> &[Flag] {
        let Some(first) = row.first_flag else {
            return &[];
        };
        let flags = &self.flags[first.get() as usize - 1..];
        &flags[..=flags.iter().take_while(|flag| flag.has_next).count()]
    }

    #[inline]
    pub fn calls_of(&self, row: &Row) -> &[Call] {
        self.calls
            .by_trip
            .get(&row.origin())
            .map_or(&[], Vec::as_slice)
    }

    /// The id that the timetable would have for `row`, folded: the one that the export links it to, or else its own.
    pub fn timetabled_id(&self, row: &Row) -> String {
        let linked = self
            .links
            .get(&row.origin())
            .map(|link| &link.scheduled_trip_id);
        fold(linked.filter(|id| !id.is_empty()).unwrap_or(&row.trip_id))
    }

    pub fn append(&mut self, mut other: Self) {
        if self.rows.is_empty() && self.skipped.is_empty() {
            *self = other;
            return;
        }
        let routes = self.routes.absorb(&other.routes);
        other.renumber(
            &routes,
            &self.vehicles.absorb(&other.vehicles),
            &self.devices.absorb(&other.devices),
        );
        for row in &mut other.rows {
            row.first_flag = row
                .first_flag
                .map(|first| first.saturating_add(self.flags.len() as u32));
        }
        self.rows.append(&mut other.rows);
        self.flags.append(&mut other.flags);
        self.skipped.append(&mut other.skipped);
        self.calls.append(other.calls);
        self.links.extend(other.links);
        other
            .labels
            .into_iter()
            .for_each(|(key, rows)| *self.labels.entry(key).or_default() += rows);
    }

    /// Sets its routes and trip ids apart from any other zone's, as `North/12`.
    pub fn put_in_zone(&mut self, zone: &str) {
        let bare = std::mem::take(&mut self.routes);
        let zoned = bare
            .iter()
            .map(|(_, id)| self.routes.number(&format!("{zone}/{id}")));
        let routes = Vec::from_iter(std::iter::once(0).chain(zoned));
        let as_they_are = |names: &Names| Vec::from_iter(0..=names.count() as u32);
        self.renumber(
            &routes,
            &as_they_are(&self.vehicles),
            &as_they_are(&self.devices),
        );
        for row in self.rows.iter_mut().filter(|row| !row.trip_id.is_empty()) {
            row.trip_id = format!("{zone}/{}", row.trip_id).into();
        }
    }

    fn renumber(&mut self, routes: &[u32], vehicles: &[u32], devices: &[u32]) {
        self.rows.par_iter_mut().for_each(|row| {
            row.route = routes[row.route as usize];
            row.vehicle = vehicles[row.vehicle as usize];
            row.device = devices[row.device as usize];
        });
        for ((route, label), rows) in std::mem::take(&mut self.labels) {
            *self
                .labels
                .entry((routes[route as usize], label))
                .or_default() += rows;
        }
    }

    /// Puts names and rows in the sealed file's order, which the order of the input cannot change
    /// except between rows that tie in route, date, time and id.
    pub fn sort(&mut self, aliases: &Aliases) {
        let routes = self.routes.sort(aliases, ROUTE);
        let (vehicles, devices) = rayon::join(
            || self.vehicles.sort(aliases, VEHICLE),
            || self.devices.sort(aliases, DEVICE),
        );
        self.renumber(&routes, &vehicles, &devices);
        group_by_route(&mut self.rows, self.routes.count());
        self.rows
            .par_chunk_by_mut(|a, b| a.route == b.route)
            .for_each(|route| {
                let when = |row: &Row| {
                    u64::from(row.day_no()) << 32 | row.first_scheduled().unwrap_or(0) as u64
                };
                route.sort_by_cached_key(when);
                for ties in route.chunk_by_mut(|a, b| when(a) == when(b)) {
                    ties.sort_unstable_by(tie_break);
                }
            });
    }
}

/// Swaps each row straight to its route's stretch, after which a route is small enough to sort in cache.
fn group_by_route(rows: &mut [Row], routes: usize) {
    let mut ends = vec![0; routes + 1];
    rows.iter().for_each(|row| ends[row.route as usize] += 1);
    (1..ends.len()).for_each(|route| ends[route] += ends[route - 1]);
    let mut next: Vec<usize> = std::iter::once(0).chain(ends.iter().copied()).collect();
    let mut unfinished: Vec<usize> = (0..ends.len()).collect();
    while !unfinished.is_empty() {
        // The row that a swap brings in waits for the next sweep, so that no swap waits for memory.
        for &route in &unfinished {
            for place in next[route]..ends[route] {
                let home = &mut next[rows[place].route as usize];
                rows.swap(place, *home);
                *home += 1;
            }
        }
        unfinished.retain(|&route| next[route] < ends[route]);
    }
}

fn tie_break(a: &Row, b: &Row) -> Ordering {
    natural_order(&a.trip_id, &b.trip_id).then((a.source, a.line).cmp(&(b.source, b.line)))
}
