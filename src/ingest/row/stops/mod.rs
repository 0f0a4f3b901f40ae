//! Rolls a row per stop up into trips: departure at the first scheduled stop, arrival at the last.

pub mod backwards;
pub mod call;
mod ends;
mod order;
mod pattern;
pub mod placeholders;
pub mod stop_row;
mod trip;

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::mpsc;

use ecow::EcoString;
use foldhash::HashMap;
use rayon::prelude::*;

use self::stop_row::{InFull, StopRow};
use self::trip::{Reading, Trip};
use crate::ingest::layout::raw::{RawTrip, StopMarks};
use crate::ingest::ledger::Origin;
use crate::ingest::visits::calls::{Call, Calls};
use crate::model::id::fold;
use crate::model::trip::Field;
use crate::model::visit::StopRole;

const TRIPS_AT_A_TIME: usize = 512;

#[derive(PartialEq, Eq, Hash)]
struct TripKey {
    date: EcoString,
    folded_id: EcoString,
}

/// Where a row was put.
#[derive(Clone, Copy)]
pub struct Held {
    trip: usize,
    is_added: bool,
    row: usize,
}

/// The date and id of the row before, as written, and the place of its trip.
struct Latest {
    date: EcoString,
    id: EcoString,
    place: usize,
}

pub struct RollUp {
    places: HashMap<TripKey, usize>,
    trips: Vec<Trip>,
    latest: Option<Latest>,
    /// Rows that lack a date or a trip id, and so join no trip: the id, folded, and each sequence.
    strays: HashMap<String, BTreeSet<u32>>,
    has_sequence: bool,
    has_whole_trips: bool,
}

impl RollUp {
    pub fn new(has_sequence: bool, has_whole_trips: bool) -> Self {
        Self {
            places: HashMap::default(),
            trips: Vec::new(),
            latest: None,
            strays: HashMap::default(),
            has_sequence,
            has_whole_trips,
        }
    }

    /// Once the next row is in, [`Self::keep_if_an_end`] must be asked about this one.
    pub fn add(&mut self, raw: &RawTrip<'_>, call: Call, marks: StopMarks, pattern: &str) -> Held {
        let place = self.place_of(raw.get(Field::ServiceDate), raw.get(Field::TripId));
        let trip = &mut self.trips[place];
        if !pattern.is_empty() && pattern > trip.pattern.as_str() {
            pattern.clone_into(&mut trip.pattern);
        }
        let is_added = marks.is_added;
        if self.has_sequence && !is_added {
            trip.reach(marks.sequence);
        }
        let rows = trip.rows_mut(is_added);
        rows.push(StopRow {
            call,
            sequence: marks.sequence,
            scheduled_sequence: marks.scheduled_sequence,
            in_full: None,
        });
        Held {
            trip: place,
            is_added,
            row: rows.len() - 1,
        }
    }

    /// Only a trip's ends need their text, and the row after shows most rows to be neither.
    pub fn keep_if_an_end(&mut self, held: Held, in_full: impl FnOnce() -> InFull) {
        let trip = &mut self.trips[held.trip];
        if !self.has_sequence || held.is_added || trip.is_end(trip.rows[held.row].sequence) {
            trip.rows_mut(held.is_added)[held.row].in_full = Some(in_full().into());
        }
    }

    /// Most exports give a trip's rows together.
    fn place_of(&mut self, date: &str, id: &str) -> usize {
        if let Some(latest) = &self.latest
            && latest.id == id
            && latest.date == date
        {
            return latest.place;
        }
        let key = TripKey {
            date: date.into(),
            folded_id: fold(id).into(),
        };
        let place = *self.places.entry(key).or_insert(self.trips.len());
        if place == self.trips.len() {
            let like_the_last = self.trips.last_mut().map_or(0, |trip| {
                trip.rows.shrink_to_fit();
                trip.rows.len()
            });
            self.trips.push(Trip::default());
            self.trips[place].rows.reserve_exact(like_the_last);
        }
        self.latest = Some(Latest {
            date: date.into(),
            id: id.into(),
            place,
        });
        place
    }

    pub fn trip_count(&self) -> usize {
        self.trips.len()
    }

    pub fn add_stray(&mut self, raw: &RawTrip<'_>, sequence: u32) {
        self.strays
            .entry(fold(raw.get(Field::TripId)))
            .or_default()
            .insert(sequence);
    }

    /// Whether a stray row may be the trip's real last stop, which the stop before must not stand in for.
    fn may_go_on(&self, last: &StopRow) -> bool {
        if self.strays.is_empty() {
            return false;
        }
        let own = self.strays.get(&fold(last.cell(Field::TripId)));
        if self.has_sequence {
            let later = (Excluded(last.sequence), Unbounded);
            own.is_some_and(|own| own.range(later).next().is_some())
        } else {
            let mut lines = own.into_iter().chain(self.strays.get(""));
            lines.any(|lines| lines.contains(&(last.call.line + 1)))
        }
    }

    /// Gives each trip to `take` with its line, and accounts for every stop row.
    pub fn finish(
        mut self,
        source: u16,
        calls: &mut Calls,
        mut take: impl FnMut(&RawTrip<'_>, u32),
    ) {
        self.places = HashMap::default();
        let by_schedule = !self.has_sequence;
        let trips = self.trips.par_iter_mut();
        trips.for_each(|trip| trip.put_in_order(by_schedule));
        ends::judge(&mut self.trips, self.has_whole_trips);
        calls.by_trip.reserve(self.trips.len());
        let has_sequence = self.has_sequence;
        let mut trips = std::mem::take(&mut self.trips).into_iter().peekable();
        // Another thread makes each trip's visits, once this one has taken the trip.
        std::thread::scope(|scope| {
            let (sender, taken) = mpsc::sync_channel::<Vec<(Owners, Trip)>>(4);
            scope.spawn(move || {
                for (owners, trip) in taken.into_iter().flatten() {
                    owners.share_out(call::in_order(trip, calls, has_sequence), source, calls);
                }
            });
            while trips.peek().is_some() {
                let batch = trips.by_ref().take(TRIPS_AT_A_TIME);
                let batch = batch.map(|trip| (self.take_readings(&trip, &mut take), trip));
                // Only a panic ends that thread early, and the scope passes it on.
                let _ = sender.send(batch.collect());
            }
        });
    }

    fn take_readings(&self, trip: &Trip, take: &mut impl FnMut(&RawTrip<'_>, u32)) -> Owners {
        let mut owners = Owners::default();
        let mut may_go_on = false;
        for (place, reading) in trip.readings().enumerate() {
            let Reading { first, last, line } = reading;
            if place == 0 {
                owners.main_line = line;
                may_go_on = self.may_go_on(last);
            }
            let mut joined = trip.join(reading);
            joined.forecast.arrival |= may_go_on;
            take(&joined, line);
            let role = match first.call.line == last.call.line {
                true => StopRole::Only,
                false => StopRole::First,
            };
            let ends = [(first, role), (last, StopRole::Last)];
            owners.ends.extend(ends.map(|(row, role)| End {
                own_line: row.call.line,
                reading_line: line,
                role,
            }));
        }
        owners
    }
}

/// A row that is an end of the reading known by `reading_line`.
struct End {
    own_line: u32,
    reading_line: u32,
    role: StopRole,
}

/// Which of a trip's readings each of its rows belongs to.
#[derive(Default)]
struct Owners {
    /// Of the first reading, which has every row that is no end.
    main_line: u32,
    /// A row may be here more than once, and then its first entry stands.
    ends: Vec<End>,
}

impl Owners {
    fn share_out(&self, mut own: Vec<Call>, source: u16, calls: &mut Calls) {
        let origin = |line| Origin { source, line };
        own.retain_mut(|call| {
            let end = self.ends.iter().find(|end| end.own_line == call.line);
            let line = end.map_or(self.main_line, |end| end.reading_line);
            let role = end.map_or(StopRole::Between, |end| end.role);
            call.is_terminus &= role != StopRole::Between;
            call.role = role;
            if line != self.main_line {
                calls.by_trip.entry(origin(line)).or_default().push(*call);
            }
            line == self.main_line
        });
        calls.by_trip.insert(origin(self.main_line), own);
    }
}
