//! Rolls a row per stop up into trips: departure at the first scheduled stop, arrival at the last.

mod ends;
mod order;
mod pattern;
mod trip;
pub mod visit;

use std::collections::BTreeMap;

use foldhash::HashMap;

use self::trip::Trip;
use self::visit::Visit;
use crate::ingest::layout::raw::RawTrip;
use crate::ingest::ledger::{StopRole, StopRow};

use crate::model::id::fold;
use crate::model::trip::Field;

#[derive(PartialEq, Eq, Hash)]
struct TripKey {
    date: String,
    folded_id: String,
}

pub struct RollUp {
    places: HashMap<TripKey, usize>,
    trips: Vec<Trip>,
    /// Rows that lack a date or a trip id, and so join no trip: the id, folded, and each sequence.
    strays: HashMap<String, Vec<u32>>,
    has_sequence: bool,
    is_first_rules: bool,
}

impl RollUp {
    pub fn new(has_sequence: bool, is_first_rules: bool) -> Self {
        Self {
            places: HashMap::default(),
            trips: Vec::new(),
            strays: HashMap::default(),
            has_sequence,
            is_first_rules,
        }
    }

    pub fn add(&mut self, visit: Visit, pattern: &str) {
        let key = TripKey {
            date: visit.cells.get(Field::ServiceDate).to_owned(),
            folded_id: fold(visit.cells.get(Field::TripId)),
        };
        let place = *self.places.entry(key).or_insert(self.trips.len());
        if place == self.trips.len() {
            // Most exports give a trip's rows together, so the one before is likely to be complete.
            self.trips
                .last_mut()
                .into_iter()
                .for_each(|trip| trip.visits.shrink_to_fit());
            self.trips.push(Trip::default());
        }
        let trip = &mut self.trips[place];
        if pattern > trip.pattern.as_str() {
            pattern.clone_into(&mut trip.pattern);
        }
        if visit.marks.is_added {
            trip.added.push(visit)
        } else {
            trip.visits.push(visit)
        }
    }

    pub fn add_stray(&mut self, raw: &RawTrip<'_>, sequence: u32) {
        self.strays
            .entry(fold(raw.get(Field::TripId)))
            .or_default()
            .push(sequence);
    }

    /// Whether a stray row may be the trip's real last stop, which the stop before must not stand in for.
    fn may_go_on(&self, last: &Visit) -> bool {
        let strays = |id: &str| self.strays.get(id).into_iter().flatten();
        let mut own = strays(&fold(last.cells.get(Field::TripId)));
        if self.has_sequence {
            own.any(|&sequence| sequence > last.marks.sequence)
        } else {
            own.chain(strays("")).any(|&line| line - 1 == last.line)
        }
    }

    /// Gives each trip to `take` with its line, and accounts for every stop row. Rival rows at an
    /// end each make a trip, so that they are flagged as a conflict and none is chosen.
    pub fn finish(mut self, source: u16, mut take: impl FnMut(&RawTrip<'_>, u32)) -> Vec<StopRow> {
        let by_schedule = !self.has_sequence && !self.is_first_rules;
        self.trips
            .iter_mut()
            .for_each(|trip| trip.put_in_order(by_schedule));
        if !self.is_first_rules {
            ends::judge(&mut self.trips);
        }
        let mut rows = Vec::new();
        for trip in std::mem::take(&mut self.trips) {
            let firsts = trip.rivals_of(trip.first());
            let lasts = trip.rivals_of(trip.last());
            let is_one_stop = trip.first().marks.sequence == trip.last().marks.sequence;
            let rival_firsts = firsts.iter().map(|&start| {
                (
                    start,
                    if is_one_stop { start } else { lasts[0] },
                    start.line,
                )
            });
            let rival_lasts = lasts[1..].iter().map(|&end| (firsts[0], end, end.line));
            let mut ends = BTreeMap::new();
            for (start, end, line) in rival_firsts.chain(rival_lasts.filter(|_| !is_one_stop)) {
                let mut joined = trip.join(start, end);
                joined.forecast[1] |= self.may_go_on(lasts[0]);
                take(&joined, line);
                ends.entry(start.line).or_insert((
                    line,
                    if is_one_stop {
                        StopRole::Only
                    } else {
                        StopRole::First
                    },
                ));
                ends.entry(end.line).or_insert((line, StopRole::Last));
            }
            rows.extend(trip.visits.iter().chain(&trip.added).map(|visit| {
                let (trip_line, role) = ends
                    .get(&visit.line)
                    .copied()
                    .unwrap_or((firsts[0].line, StopRole::Between));
                StopRow {
                    source,
                    line: visit.line,
                    trip_line,
                    role,
                }
            }));
        }
        rows
    }
}
