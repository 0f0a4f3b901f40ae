//! What a feed says of a modified trip that is no observation: times at stops that a detour leaves out, and the detour's
//! own timetable.

use ecow::EcoString;
use foldhash::{HashMap, HashSet};
use prost::Message;
use sha2::{Digest, Sha256};

use super::last_word::Updates;
use crate::ingest::realtime::message::{Modification, StopSelector, TripModifications, text};
use crate::ingest::realtime::schedule::{Journey, Stop};
use crate::ingest::realtime::times::Times;
use crate::model::day::Day;

/// Every `TripModifications` of an archive. One that was withdrawn counts too: it can only leave a visit unmeasured.
#[derive(Default)]
pub struct Detours {
    hashes: HashSet<[u8; 32]>,
    all: Vec<(HashSet<Day>, Vec<Modification>)>,
    /// Places in `all`.
    by_trip_id: HashMap<EcoString, Vec<usize>>,
}

impl Detours {
    pub fn add(&mut self, detour: TripModifications, times: &Times<'_>) {
        if !self
            .hashes
            .insert(Sha256::digest(detour.encode_to_vec()).into())
        {
            return;
        }
        let place = self.all.len();
        for id in detour.selected_trips.iter().flat_map(|own| &own.trip_ids) {
            let known = self.by_trip_id.entry(text(id).into()).or_default();
            known.extend((known.last() != Some(&place)).then_some(place));
        }
        let days = detour
            .service_dates
            .iter()
            .filter_map(|date| times.day(&text(date)));
        self.all.push((days.collect(), detour.modifications));
    }

    /// Takes from a trip's updates whatever its detours show to be no observation.
    pub fn apply(&self, trip_id: &str, journey: Journey, stops: &[Stop], updates: &mut Updates) {
        let places = self.by_trip_id.get(trip_id).into_iter().flatten();
        let own = places.map(|&place| &self.all[place]);
        let mut is_left_out = left_out_by_updates(updates);
        let mut only_repeats = false;
        for (_, modifications) in own.filter(|(days, _)| days.contains(&journey.day)) {
            updates.is_altered = true;
            let mut shifts_s = vec![0; stops.len()];
            for modification in modifications {
                let Some(span) = span(modification, stops) else {
                    continue;
                };
                for shift_s in &mut shifts_s[span.end..] {
                    *shift_s += i64::from(modification.propagated_modification_delay);
                }
                for place in span {
                    let mut served = modification.replacement_stops.iter();
                    is_left_out[place] |=
                        served.all(|own| stops[place].id != text(&own.stop_id).as_ref());
                }
            }
            only_repeats |= repeats_timetable(updates, journey, stops, &shifts_s);
        }
        if only_repeats {
            updates.tracked = None;
        }
        for (own, is_left_out) in updates.stops.iter_mut().zip(is_left_out) {
            if is_left_out || only_repeats {
                own.events = Default::default();
            }
        }
    }
}

/// A feed also gives a modified trip a plain update, for older apps, whose delay carries on to stops that are not served.
/// The reference has the modified one prevail.
fn left_out_by_updates(updates: &Updates) -> Vec<bool> {
    let named = &updates.named_as_modified;
    let is_left_out =
        |place| named.first().is_some_and(|&first| first < place) && !named.contains(&place);
    (0..updates.stops.len()).map(is_left_out).collect()
}

/// The stops that it replaces: none, where it only adds some.
fn span(modification: &Modification, stops: &[Stop]) -> Option<std::ops::Range<usize>> {
    let find = |selector: &StopSelector, from: usize| {
        (from..stops.len()).find(|&place| match selector.stop_sequence {
            Some(sequence) => stops[place].sequence == sequence,
            None => stops[place].id == text(&selector.stop_id).as_ref(),
        })
    };
    let start = find(&modification.start_stop_selector, 0)?;
    match &modification.end_stop_selector {
        Some(end) => Some(start..find(end, start)? + 1),
        None => Some(start..start),
    }
}

/// No bus was named, and the last word on each stop is just when the detour has it due.
fn repeats_timetable(
    updates: &Updates,
    journey: Journey,
    stops: &[Stop],
    shifts_s: &[i64],
) -> bool {
    let mut each = updates.stops.iter().zip(stops).zip(shifts_s);
    updates.vehicle.1.is_empty()
        && each.all(|((own, stop), shift_s)| {
            own.events.iter().zip(stop.due_s).all(|(event, due_s)| {
                let said = event.past.max(event.forecast);
                said.at == 0 || i64::from(said.time) == journey.due_out + i64::from(due_s) + shift_s
            })
        })
}
