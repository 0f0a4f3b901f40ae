//! Which of a trip's stops each part of an update is about.

use crate::ingest::realtime::message::{StopTimeUpdate, TripUpdate, instant, text};
use crate::ingest::realtime::schedule::{Journey, Schedule, Site, Stop};

/// A stop this near to the timetable's may stand in for it, though no station joins them.
const STAND_IN_M: f64 = 200.0;

/// Each update's place among `stops`, rising. Those that are of no stop there are left out.
pub fn place<'a>(
    update: &'a TripUpdate,
    at: u32,
    journey: Journey,
    stops: &[Stop],
    schedule: &Schedule<'_>,
) -> Vec<(usize, &'a StopTimeUpdate)> {
    let updates = &update.stop_time_update;
    let is_altered = update.trip.is_altered();
    let mut placed: Vec<(usize, &StopTimeUpdate)> =
        Vec::with_capacity(updates.len().min(stops.len()));
    for (index, update) in updates.iter().enumerate() {
        let id = text(&update.stop_id);
        // An altered trip numbers its stops afresh.
        let sequence = update.stop_sequence.filter(|_| !is_altered);
        let by_sequence = sequence.and_then(|sequence| {
            stops
                .binary_search_by_key(&sequence, |stop| stop.sequence)
                .ok()
        });
        let is_agreed = |&place: &usize| stops[place].id.as_str() == id || id.is_empty();
        if let Some(place) = by_sequence.filter(is_agreed) {
            placed.push((place, update));
            continue;
        }
        // A loop calls at a stop twice. The stop that follows tells which call is meant, and else the time.
        let from = placed.last().map_or(0, |last| last.0 + 1);
        let misfit = |&place: &usize| {
            let follows = updates.get(index + 1).is_none_or(|next| {
                stops
                    .get(place + 1)
                    .is_some_and(|stop| stop.id.as_str() == text(&next.stop_id))
            });
            let event = update.arrival.or(update.departure).unwrap_or_default();
            let due =
                i64::from(instant(event.time).unwrap_or(at)) - i64::from(event.delay.unwrap_or(0));
            let apart_s = (journey.due_out + i64::from(stops[place].due_s[0]) - due).abs();
            (place < from, !follows, apart_s)
        };
        let is_free =
            |place: &usize| *place >= from || placed.iter().all(|taken| taken.0 != *place);
        let best = |fits: &dyn Fn(&Stop) -> bool| {
            (0..stops.len())
                .filter(|&place| fits(&stops[place]))
                .filter(is_free)
                .min_by_key(misfit)
        };
        let site = schedule.sites.get(&*id);
        let is_in_station =
            |stop: &Stop| site.is_some_and(|site| site.station_no == stop.site.station_no);
        let is_assigned = update
            .stop_time_properties
            .as_ref()
            .is_some_and(|own| !own.assigned_stop_id.is_empty());
        // A number alone does not make a known stop elsewhere the timetable's.
        let may_stand_in = |&place: &usize| {
            is_assigned || site.is_none_or(|site| is_near(site, &stops[place].site))
        };
        let found = by_sequence
            .filter(|&place| is_in_station(&stops[place]))
            .or_else(|| best(&|stop| stop.id.as_str() == id))
            .or_else(|| best(&is_in_station))
            .or(by_sequence.filter(may_stand_in));
        placed.extend(found.map(|place| (place, update)));
    }
    placed.sort_by_key(|found| found.0);
    placed.dedup_by_key(|found| found.0);
    placed
}

fn is_near(a: &Site, b: &Site) -> bool {
    a.point
        .zip(b.point)
        .is_some_and(|(a, b)| a.metres_to(b) <= STAND_IN_M)
}
