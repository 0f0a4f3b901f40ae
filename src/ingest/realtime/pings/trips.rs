//! From each trip's pings to what they show of it.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::course::Course;
use super::ping::Ping;
use super::store::Store;
use super::timing::{LONGEST_GAP_S, times};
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

pub fn sightings(
    store: Store,
    schedule: &mut Schedule<'_>,
    vehicles: &Names,
    account: &mut Account,
    progress: Progress<'_>,
) -> Result<HashMap<Journey, Sighting>> {
    let takings_up = store.takings_up();
    let mut journeys = store.journeys();
    // Trips of one shape come together, so that few courses are held at a time.
    journeys.sort_unstable_by_key(|&journey| (schedule.trip(journey).shape_no, journey.trip));
    let mut courses = BTreeMap::new();
    let mut shape = (None, Vec::new());
    let mut found = HashMap::default();
    for (done, &journey) in journeys.iter().enumerate() {
        if done % 1024 == 0 {
            progress(&format!(
                "timing trip {} of {}",
                number(done as u64 + 1),
                number(journeys.len() as u64)
            ));
        }
        let shape_no = schedule.trip(journey).shape_no;
        if shape.0 != shape_no {
            shape = (shape_no, schedule.shape(shape_no)?);
            courses.clear();
        }
        let stops = schedule.stops(journey)?;
        let key: Vec<_> = stops
            .iter()
            .map(|stop| stop.point.map(|point| (point.lat_e7, point.lon_e7)))
            .collect();
        let course = courses.entry(key).or_insert_with(|| {
            Course::new(
                &stops.iter().map(|stop| stop.point).collect::<Vec<_>>(),
                &shape.1,
            )
        });
        let mut buses = Vec::new();
        for own in store
            .pings(journey)?
            .chunk_by(|a, b| a.vehicle == b.vehicle)
        {
            let last = own[own.len() - 1];
            let mut count = |at: u32, fate| account.add(Item::Ping, fate, (at <= last.at).into());
            let fixes = follow(
                &[own, &onward(&store, &takings_up, last)?].concat(),
                course,
                &mut count,
            );
            fixes.iter().for_each(|fix| count(fix.at, fix.fate));
            buses.push((vehicles.name(last.vehicle), times(&fixes, course)));
        }
        found.insert(journey, together(journey, stops.len(), &buses));
    }
    Ok(found)
}

/// The bus's pings just after `last`, if it took up another trip then.
fn onward(store: &Store, takings_up: &[(u32, u32, Journey)], last: Ping) -> Result<Vec<Ping>> {
    let next = takings_up
        .get(takings_up.partition_point(|&(bus, at, _)| (bus, at) <= (last.vehicle, last.at)));
    let Some(&(.., journey)) =
        next.filter(|&&(bus, at, _)| bus == last.vehicle && at - last.at <= LONGEST_GAP_S)
    else {
        return Ok(Vec::new());
    };
    let mut pings = store.pings(journey)?;
    pings.retain(|ping| ping.vehicle == last.vehicle && ping.at <= last.at + ONWARD_S);
    Ok(pings)
}

/// Where one bus took over from another, each times the stops that it passed. A stop that two passed at different times
/// has none.
fn together(journey: Journey, stop_count: usize, buses: &[(&str, Vec<Option<Timed>>)]) -> Sighting {
    let passing = |place: usize| {
        let times = || buses.iter().filter_map(|(_, times)| *times.get(place)?);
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
        .map(|(name, times)| (times.iter().rposition(Option::is_some), *name))
        .max();
    Sighting {
        journey,
        vehicle: furthest.map_or("", |furthest| furthest.1).into(),
        is_cancelled: false,
        passings: (0..stop_count).map(passing).collect(),
    }
}
