//! Whether a trip's first and last rows are its first and last stops.

use foldhash::HashMap;
use rayon::prelude::*;

use super::pattern::{Stop, common_ends};
use super::trip::Trip;
use crate::model::day::DAY_S;
use crate::model::flag::Code;
use crate::model::id::fold;
use crate::model::trip::Field;

/// From the surest evidence to the weakest: what a row says of itself, the trip's pattern, the same trip on other
/// days, and a departure from the last stop.
pub fn judge(trips: &mut [Trip]) {
    trips.par_iter_mut().for_each(|trip| {
        let last = trip.last();
        if last.call.is_skipped || last.in_full().is_last == Some(false) {
            trip.find(Code::ShortOfLastStop);
        }
        trip.lacks_start = trip.first().in_full().is_first == Some(false)
            && !trip
                .added
                .iter()
                .any(|row| row.in_full().is_first == Some(true));
    });
    for (place, short) in compare_alike(trips, |trip| trip.pattern.clone()) {
        trips[place].lacks_start |= short.at_start;
        if short.at_end {
            trips[place].find(Code::ShortOfLastStop);
        }
    }
    let id_alone = |trip: &Trip| match trip.pattern.is_empty() {
        true => fold(trip.first().cell(Field::TripId)),
        false => String::new(),
    };
    for (place, short) in compare_alike(trips, id_alone) {
        if short.at_end {
            trips[place].find(Code::MayStopShort);
        }
    }
    find_still_due_out(trips);
}

/// Some exports repeat the last arrival as a departure. In those, only a wait there is a sign of going on.
fn find_still_due_out(trips: &mut [Trip]) {
    let ends_plainly = |trip: &&Trip| trip.last().in_full().due_out.is_none();
    let most_end_plainly = 2 * trips.par_iter().filter(ends_plainly).count() > trips.len();
    trips.par_iter_mut().for_each(|trip| {
        let last = trip.last().in_full();
        let wait_s = last
            .due_out
            .zip(last.due_in)
            .map(|(out, due)| (out.seconds - due.seconds).rem_euclid(DAY_S));
        if wait_s.is_some_and(|wait_s| wait_s > 0 || most_end_plainly) {
            trip.find(Code::MayStopShort);
        }
    });
}

struct Short {
    at_start: bool,
    at_end: bool,
}

/// The places of the trips that start after, or end before, the others that have their key. An empty key is none.
fn compare_alike(trips: &[Trip], key: impl Fn(&Trip) -> String + Sync) -> Vec<(usize, Short)> {
    type Groups = HashMap<String, Vec<usize>>;
    let add = |mut groups: Groups, (place, trip)| {
        let key = key(trip);
        if !key.is_empty() {
            groups.entry(key).or_default().push(place);
        }
        groups
    };
    let merge = |mut groups: Groups, later: Groups| {
        for (key, places) in later {
            groups.entry(key).or_default().extend(places);
        }
        groups
    };
    let parts = trips.par_iter().enumerate().fold(Groups::default, add);
    let groups = parts.reduce_with(merge).unwrap_or_default();
    let several = groups.par_iter().filter(|(_, places)| places.len() > 1);
    several
        .flat_map_iter(|(_, places)| short_among(trips, places))
        .collect()
}

fn short_among(trips: &[Trip], places: &[usize]) -> Vec<(usize, Short)> {
    let Some(ends) = common_ends(places.iter().map(|&place| trips[place].rows.as_slice())) else {
        return Vec::new();
    };
    let differs = |row, end: Option<Stop>| {
        Stop::of(row)
            .zip(end)
            .is_some_and(|(stop, end)| stop != end)
    };
    let short = |&place: &usize| {
        let at_start = differs(trips[place].first(), ends.first);
        let at_end = differs(trips[place].last(), Some(ends.last));
        (at_start || at_end).then_some((place, Short { at_start, at_end }))
    };
    places.iter().filter_map(short).collect()
}
