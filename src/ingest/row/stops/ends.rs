//! Whether a trip's first and last rows are its first and last stops.

use foldhash::HashMap;
use rayon::prelude::*;

use super::pattern::{Stop, common_ends};
use super::stop_row::{InFull, StopRow};
use super::trip::Trip;
use crate::model::day::DAY_S;
use crate::model::flag::Code;
use crate::model::id::fold;
use crate::model::trip::Field;

/// From the surest evidence to the weakest: what a row says of itself, the trip's pattern, the same trip on other
/// days, and the rest of its route.
pub fn judge(trips: &mut [Trip], are_whole: bool) {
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
    for (place, short) in compare_alike(trips, |trip| trip.pattern.clone(), short_among) {
        trips[place].lacks_start |= short.at_start;
        if short.at_end {
            trips[place].find(Code::ShortOfLastStop);
        }
    }
    if are_whole {
        return;
    }
    let id_alone = |trip: &Trip| match trip.pattern.is_empty() {
        true => route(trip) + &fold(trip.first().cell(Field::TripId)),
        false => String::new(),
    };
    for (place, short) in compare_alike(trips, id_alone, short_among) {
        if short.at_end {
            trips[place].find(Code::MayStopShort);
        }
    }
    let ends_plainly = |trip: &&Trip| trip.last().in_full().due_out.is_none();
    let most_end_plainly = 2 * trips.par_iter().filter(ends_plainly).count() > trips.len();
    let on_route =
        |trips: &[Trip], places: &[usize]| short_on_route(trips, places, most_end_plainly);
    for place in compare_alike(trips, route, on_route) {
        trips[place].find(Code::MayStopShort);
    }
}

/// Never empty.
fn route(trip: &Trip) -> String {
    fold(trip.first().cell(Field::RouteId)) + "\n"
}

/// How many of a route's trips do each thing at one stop.
#[derive(Default)]
struct Traffic {
    ending: usize,
    starting: usize,
    going_on: usize,
}

/// A bus that is meant to turn back at a stop starts a trip there too. Where few do, and others go on, the trip's
/// later rows are probably missing.
fn short_on_route(trips: &[Trip], places: &[usize], most_end_plainly: bool) -> Vec<usize> {
    let of_route = || places.iter().map(|&place| &trips[place]);
    let mut traffic: HashMap<u32, Traffic> = HashMap::default();
    for trip in of_route() {
        traffic.entry(trip.last().call.stop).or_default().ending += 1;
    }
    for trip in of_route() {
        let last_stop = trip.last().call.stop;
        for (order, row) in trip.rows[..trip.rows.len() - 1].iter().enumerate() {
            if let Some(here) = traffic
                .get_mut(&row.call.stop)
                .filter(|_| row.call.stop != 0)
            {
                here.starting += usize::from(order == 0 && !trip.lacks_start);
                here.going_on += usize::from(row.call.stop != last_stop);
            }
        }
    }
    let is_short = |place: &usize| {
        let trip = &trips[*place];
        let last = trip.last();
        let here = &traffic[&last.call.stop];
        let is_common = |trip_count: usize| 4 * trip_count >= here.ending;
        let is_terminus = trip.rows.len() > 1 && is_common(here.starting);
        let InFull {
            due_in, due_out, ..
        } = last.in_full();
        // Some exports repeat the last arrival as a departure. In those, only a wait there is a sign of going on.
        let is_due_out = due_out.zip(*due_in).is_some_and(|(out, due)| {
            most_end_plainly || (!is_terminus && (out.seconds - due.seconds) % DAY_S != 0)
        });
        let has_departure = |row: &StopRow| row.call.time(Field::ScheduledDeparture).is_some();
        let says_it_ends =
            due_out.is_none() && trip.rows.iter().rev().nth(1).is_some_and(has_departure);
        let is_vouched_for = is_terminus || says_it_ends || !trip.pattern.is_empty();
        is_due_out || (!is_vouched_for && is_common(here.going_on))
    };
    places.iter().copied().filter(is_short).collect()
}

struct Short {
    at_start: bool,
    at_end: bool,
}

/// What `compare` finds among the places of each set of trips that have one key. An empty key is none.
fn compare_alike<T: Send>(
    trips: &[Trip],
    key: impl Fn(&Trip) -> String + Sync,
    compare: impl Fn(&[Trip], &[usize]) -> Vec<T> + Sync,
) -> Vec<T> {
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
    groups
        .par_iter()
        .flat_map_iter(|(_, places)| compare(trips, places))
        .collect()
}

/// The trips that start after, or end before, the others.
fn short_among(trips: &[Trip], places: &[usize]) -> Vec<(usize, Short)> {
    if places.len() < 2 {
        return Vec::new();
    }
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
