//! Whether a trip's first and last rows are its first and last stops.

use foldhash::HashMap;

use super::pattern::{Stop, common_ends};
use super::trip::Trip;
use crate::model::day::DAY_S;
use crate::model::flag::Code;
use crate::model::id::fold;
use crate::model::trip::Field;

/// From the surest evidence to the weakest: what a row says of itself, the trip's pattern, the same trip on other
/// days, and a departure from the last stop.
pub fn judge(trips: &mut [Trip]) {
    for trip in trips.iter_mut() {
        let last = trip.last().marks;
        if last.is_skipped || last.is_last == Some(false) {
            trip.find(Code::ShortOfLastStop);
        }
        trip.lacks_start = trip.first().marks.is_first == Some(false)
            && !trip
                .added
                .iter()
                .any(|visit| visit.marks.is_first == Some(true));
    }
    compare_alike(
        trips,
        |trip| trip.pattern.clone(),
        |trip, starts_late, ends_early| {
            trip.lacks_start |= starts_late;
            if ends_early {
                trip.find(Code::ShortOfLastStop);
            }
        },
    );
    let id_alone = |trip: &Trip| {
        if trip.pattern.is_empty() {
            fold(trip.first().cells.get(Field::TripId))
        } else {
            String::new()
        }
    };
    compare_alike(trips, id_alone, |trip, _, ends_early| {
        if ends_early {
            trip.find(Code::MayStopShort);
        }
    });
    // Some exports repeat the last arrival as a departure.
    let most_end_plainly = 2 * trips
        .iter()
        .filter(|trip| trip.last().due_out.is_none())
        .count()
        > trips.len();
    for trip in trips {
        let last = trip.last();
        let wait_s = last
            .due_out
            .zip(last.due_in)
            .map(|(out, due)| (out.seconds - due.seconds).rem_euclid(DAY_S));
        if wait_s.is_some_and(|wait_s| wait_s > 0 || most_end_plainly) {
            trip.find(Code::MayStopShort);
        }
    }
}

/// Tells `note` whether each trip starts after, and ends before, the others that have its key. An empty key is none.
fn compare_alike(
    trips: &mut [Trip],
    key: impl Fn(&Trip) -> String,
    note: impl Fn(&mut Trip, bool, bool),
) {
    let mut groups: HashMap<String, Vec<usize>> = HashMap::default();
    for (place, trip) in trips.iter().enumerate() {
        groups.entry(key(trip)).or_default().push(place);
    }
    for (_, places) in groups
        .iter()
        .filter(|(key, places)| !key.is_empty() && places.len() > 1)
    {
        let Some(ends) = common_ends(places.iter().map(|&place| trips[place].visits.as_slice()))
        else {
            continue;
        };
        let differs = |visit, end: Option<Stop>| {
            Stop::of(visit)
                .zip(end)
                .is_some_and(|(stop, end)| stop != end)
        };
        let compare = |&place: &usize| {
            [
                differs(trips[place].first(), ends.first),
                differs(trips[place].last(), Some(ends.last)),
            ]
        };
        let found: Vec<[bool; 2]> = places.iter().map(compare).collect();
        for (&place, [starts_late, ends_early]) in places.iter().zip(found) {
            note(&mut trips[place], starts_late, ends_early);
        }
    }
}
