//! Rolls a row per stop up into trips: departure at the first scheduled stop, arrival at the last.

pub mod call;
mod ends;
mod order;
mod pattern;
mod trip;
pub mod visit;

use std::collections::BTreeMap;

use ecow::EcoString;
use foldhash::HashMap;

use self::trip::Trip;
use self::visit::{InFull, Visit};
use crate::ingest::layout::raw::RawTrip;
use crate::ingest::ledger::Origin;
use crate::ingest::visits::calls::Calls;
use crate::model::id::fold;
use crate::model::trip::Field;
use crate::model::visit::StopRole;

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

pub struct RollUp {
    places: HashMap<TripKey, usize>,
    trips: Vec<Trip>,
    /// The date and id of the row before, as written, and its trip.
    latest: Option<([EcoString; 2], usize)>,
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
            latest: None,
            strays: HashMap::default(),
            has_sequence,
            is_first_rules,
        }
    }

    /// Once the next row is in, [`Self::keep_if_an_end`] must be asked about this one.
    pub fn add(&mut self, raw: &RawTrip<'_>, visit: Visit, pattern: &str) -> Held {
        let place = self.place_of(raw.get(Field::ServiceDate), raw.get(Field::TripId));
        let trip = &mut self.trips[place];
        if !pattern.is_empty() && pattern > trip.pattern.as_str() {
            pattern.clone_into(&mut trip.pattern);
        }
        let is_added = visit.marks.is_added;
        if self.has_sequence && !is_added {
            trip.reach(visit.marks.sequence);
        }
        let rows = trip.rows(is_added);
        rows.push(visit);
        Held {
            trip: place,
            is_added,
            row: rows.len() - 1,
        }
    }

    /// Only a trip's ends need their text, and the row after shows most rows to be neither.
    pub fn keep_if_an_end(&mut self, held: Held, in_full: impl FnOnce() -> InFull) {
        let trip = &mut self.trips[held.trip];
        if !self.has_sequence || held.is_added || trip.is_end(trip.visits[held.row].marks.sequence)
        {
            trip.rows(held.is_added)[held.row].in_full = Some(in_full().into());
        }
    }

    /// Most exports give a trip's rows together.
    fn place_of(&mut self, date: &str, id: &str) -> usize {
        if let Some((_, place)) = self
            .latest
            .as_ref()
            .filter(|([own_date, own_id], _)| own_id == id && own_date == date)
        {
            return *place;
        }
        let place = *self
            .places
            .entry(TripKey {
                date: date.into(),
                folded_id: fold(id).into(),
            })
            .or_insert(self.trips.len());
        if place == self.trips.len() {
            let like_the_last = self.trips.last_mut().map_or(0, |trip| {
                trip.visits.shrink_to_fit();
                trip.visits.len()
            });
            self.trips.push(Trip::default());
            self.trips[place].visits.reserve_exact(like_the_last);
        }
        self.latest = Some(([date.into(), id.into()], place));
        place
    }

    pub fn add_stray(&mut self, raw: &RawTrip<'_>, sequence: u32) {
        self.strays
            .entry(fold(raw.get(Field::TripId)))
            .or_default()
            .push(sequence);
    }

    /// Whether a stray row may be the trip's real last stop, which the stop before must not stand in for.
    fn may_go_on(&self, last: &Visit) -> bool {
        if self.strays.is_empty() {
            return false;
        }
        let strays = |id: &str| self.strays.get(id).into_iter().flatten();
        let mut own = strays(&fold(last.cells.get(Field::TripId)));
        if self.has_sequence {
            own.any(|&sequence| sequence > last.marks.sequence)
        } else {
            own.chain(strays(""))
                .any(|&line| line - 1 == last.call.line)
        }
    }

    /// Gives each trip to `take` with its line, and accounts for every stop row. Rival rows at an
    /// end each make a trip, so that they are flagged as a conflict and none is chosen.
    pub fn finish(
        mut self,
        source: u16,
        calls: &mut Calls,
        mut take: impl FnMut(&RawTrip<'_>, u32),
    ) {
        self.places = HashMap::default();
        let by_schedule = !self.has_sequence && !self.is_first_rules;
        self.trips
            .iter_mut()
            .for_each(|trip| trip.put_in_order(by_schedule));
        if !self.is_first_rules {
            ends::judge(&mut self.trips);
        }

        calls.by_trip.reserve(self.trips.len());
        for trip in std::mem::take(&mut self.trips) {
            let firsts = trip.rivals_of(trip.first());
            let lasts = trip.rivals_of(trip.last());
            let is_one_stop = trip.first().marks.sequence == trip.last().marks.sequence;
            let rival_firsts = firsts.iter().map(|&start| {
                (
                    start,
                    if is_one_stop { start } else { lasts[0] },
                    start.call.line,
                )
            });
            let rival_lasts = lasts[1..]
                .iter()
                .map(|&end| (firsts[0], end, end.call.line));
            let mut ends = BTreeMap::new();
            for (start, end, line) in rival_firsts.chain(rival_lasts.filter(|_| !is_one_stop)) {
                let mut joined = trip.join(start, end);
                joined.forecast[1] |= self.may_go_on(lasts[0]);
                take(&joined, line);
                ends.entry(start.call.line).or_insert((
                    line,
                    if is_one_stop {
                        StopRole::Only
                    } else {
                        StopRole::First
                    },
                ));
                ends.entry(end.call.line).or_insert((line, StopRole::Last));
            }
            let main_line = firsts[0].call.line;
            let mut own = call::in_order(trip, calls, self.has_sequence);
            own.retain_mut(|call| {
                let (line, role) = ends
                    .get(&call.line)
                    .copied()
                    .unwrap_or((main_line, StopRole::Between));
                call.is_terminus &= role != StopRole::Between;
                call.role = role;
                if line != main_line {
                    calls
                        .by_trip
                        .entry(Origin { source, line })
                        .or_default()
                        .push(*call);
                }
                line == main_line
            });
            calls.by_trip.insert(
                Origin {
                    source,
                    line: main_line,
                },
                own,
            );
        }
    }
}
