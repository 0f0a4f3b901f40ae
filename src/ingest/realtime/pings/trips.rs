//! From each trip's pings to what they show of it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use foldhash::HashMap;

use super::blocks;
use super::course::Courses;
use super::ping::Ping;
use super::store::{FirstPing, Store};
use super::timing::{Bus, LONGEST_GAP_S, times};
use super::track::follow;
use crate::error::Result;
use crate::ingest::Progress;
use crate::ingest::names::Names;
use crate::ingest::realtime::account::Account;
use crate::ingest::realtime::schedule::{Journey, Schedule};
use crate::ingest::realtime::sighting::{Passing, Sighting, Timed};
use crate::model::archive::Item;
use crate::model::words::number;

/// A bus often takes its next trip's id just short of the terminus, so that trip's first pings may show the arrival.
const ONWARD_S: u32 = 300;

/// `blocks` has the pings that name only a block, under its first trip of the day.
pub fn sightings(
    store: Store,
    blocks: Store,
    schedule: &mut Schedule<'_>,
    vehicles: &Names,
    account: &mut Account,
    progress: Progress<'_>,
) -> Result<HashMap<Journey, Sighting>> {
    let first_pings = store.first_pings();
    let mut journeys = store.journeys();
    // Trips of one shape come together, so that few courses are held at a time.
    journeys.sort_unstable_by_key(|&journey| (schedule.trip(journey).shape_no, journey.trip));
    let mut courses = Courses::default();
    let mut found = HashMap::default();
    for (done, &journey) in journeys.iter().enumerate() {
        if done % 1024 == 0 {
            progress(&format!(
                "timing trip {} of {}",
                number(done as u64 + 1),
                number(journeys.len() as u64)
            ));
        }
        let course = courses.of(journey, schedule)?;
        let mut buses = Vec::new();
        let mut next_trips = BTreeMap::new();
        for own in store
            .pings(journey)?
            .chunk_by(|a, b| a.vehicle == b.vehicle)
        {
            let last = own[own.len() - 1];
            let mut count = |at: u32, fate| account.add(Item::Ping, fate, (at <= last.at).into());
            let onward = match next_trip(&first_pings, last).map(|next| next_trips.entry(next)) {
                Some(Entry::Vacant(unread)) => {
                    let pings = store.pings(*unread.key())?;
                    just_after(unread.insert(pings), last)
                }
                Some(Entry::Occupied(read)) => just_after(read.into_mut(), last),
                None => &[],
            };
            let fixes = follow(&[own, onward].concat(), course, &mut count);
            fixes.iter().for_each(|fix| count(fix.at, fix.fate));
            buses.push(Bus {
                name: vehicles.name(last.vehicle),
                times: times(&fixes, course),
            });
        }
        found.insert(journey, together(journey, course.posts.len(), &buses));
    }
    for (journey, buses) in blocks::runs(&blocks, schedule, vehicles, account)? {
        let stop_count = schedule.trip(journey).stop_count();
        found
            .entry(journey)
            .or_insert_with(|| together(journey, stop_count, &buses));
    }
    Ok(found)
}

/// The trip that a bus took up just after its ping `last`.
fn next_trip(first_pings: &[FirstPing], last: Ping) -> Option<Journey> {
    let so_far =
        first_pings.partition_point(|first| (first.vehicle, first.at) <= (last.vehicle, last.at));
    let next = first_pings.get(so_far)?;
    (next.vehicle == last.vehicle && next.at - last.at <= LONGEST_GAP_S).then_some(next.journey)
}

/// `pings` are in order of bus and time.
fn just_after(pings: &[Ping], last: Ping) -> &[Ping] {
    let until =
        |at: u32| pings.partition_point(|ping| (ping.vehicle, ping.at) <= (last.vehicle, at));
    &pings[until(last.at)..until(last.at + ONWARD_S)]
}

/// Where one bus took over from another, each times the stops that it passed. A stop that two passed at different times
/// has none.
fn together(journey: Journey, stop_count: usize, buses: &[Bus<'_>]) -> Sighting {
    let passing = |place: usize| {
        let times = || buses.iter().filter_map(|bus| *bus.times.get(place)?);
        let uncertainty_s = |time: &Timed| u32::from(time.evidence.uncertainty_s().unwrap_or(0));
        let surest = times().min_by_key(|time| (uncertainty_s(time), time.at));
        let agreed = surest.filter(|surest| {
            times().all(|time| time.at.abs_diff(surest.at) <= uncertainty_s(&time))
        });
        match place + 1 == stop_count {
            true => Passing {
                arrival: agreed,
                ..Passing::default()
            },
            false => Passing {
                departure: agreed,
                ..Passing::default()
            },
        }
    };
    let furthest = buses
        .iter()
        .max_by_key(|bus| (bus.times.iter().rposition(Option::is_some), bus.name));
    Sighting::new(
        journey,
        furthest.map_or("", |bus| bus.name),
        (0..stop_count).map(passing).collect(),
    )
}
