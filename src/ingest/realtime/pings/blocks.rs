//! Pings that name a block and no trip. The bus works through the block's trips in order, so each is looked for from where
//! the one before ended. Going by the clock alone would give the end of a late trip to the next, and lose just the late ones.

use foldhash::HashMap;

use super::course::Courses;
use super::ping::Ping;
use super::store::Store;
use super::timing::{Bus, times};
use super::track::follow;
use crate::error::Result;
use crate::ingest::names::Names;
use crate::ingest::realtime::account::Account;
use crate::ingest::realtime::schedule::{Journey, Schedule};
use crate::model::archive::{Fate, Item};
use crate::model::trip::SAME_RUN_S;

/// A trip is looked for from this long before it is due out.
const LEAD_S: i64 = 15 * 60;
/// A bus is seldom earlier than this. Any nearer to the block's next trip that way, it is on that one.
const EARLIEST_S: i64 = 300;

/// The buses that were seen on each trip.
pub fn runs<'a>(
    store: &Store,
    schedule: &mut Schedule<'_>,
    vehicles: &'a Names,
    account: &mut Account,
) -> Result<HashMap<Journey, Vec<Bus<'a>>>> {
    let mut by_shape = HashMap::<Option<u32>, Courses>::default();
    let mut found = HashMap::<Journey, Vec<Bus<'_>>>::default();
    for first in store.journeys() {
        let journeys = schedule.block_on(schedule.trip(first).block_no, first.day);
        let stops = journeys
            .iter()
            .map(|&journey| schedule.stops(journey))
            .collect::<Result<Vec<_>>>()?;
        for own in store.pings(first)?.chunk_by(|a, b| a.vehicle == b.vehicle) {
            let until = |at: i64| own.partition_point(|ping: &Ping| i64::from(ping.at) <= at);
            // The bus has been followed up to this time.
            let mut done_at = 0;
            let mut uncounted = own.len() as u64;
            for (place, &journey) in journeys.iter().enumerate() {
                let start = stops[place][0].site.station_no;
                let next_that_way = (place + 1..journeys.len())
                    .find(|&later| stops[later][0].site.station_no == start);
                let latest_s = next_that_way.map_or(SAME_RUN_S, |later| {
                    SAME_RUN_S.min(journeys[later].due_out - journey.due_out - EARLIEST_S)
                });
                // The last ping before one trip's arrival may be the only one at the next trip's start.
                let from = until(journey.due_out - LEAD_S).max(until(done_at).saturating_sub(1));
                let to = until(journey.due_out + schedule.trip(journey).run_s + latest_s);
                if from >= to {
                    continue;
                }
                let course = by_shape
                    .entry(schedule.trip(journey).shape_no)
                    .or_default()
                    .of(journey, schedule)?;
                let mut fates = Vec::new();
                let fixes = follow(&own[from..to], course, |at, fate| fates.push((at, fate)));
                let times = times(&fixes, course);
                let mut timed = times
                    .iter()
                    .zip(&*stops[place])
                    .filter_map(|(time, stop)| Some((i64::from(time.as_ref()?.at), stop)));
                let Some((first_at, first_stop)) = timed.next() else {
                    continue;
                };
                if first_at - journey.due_out - i64::from(first_stop.due_s[1]) >= latest_s {
                    continue;
                }
                let last_at = timed.next_back().map_or(first_at, |last| last.0);
                fates.extend(fixes.iter().map(|fix| (fix.at, fix.fate)));
                for (_, fate) in fates
                    .into_iter()
                    .filter(|&(at, _)| (done_at + 1..=last_at).contains(&i64::from(at)))
                {
                    account.add(Item::Ping, fate, 1);
                    uncounted -= 1;
                }
                done_at = done_at.max(last_at);
                let name = vehicles.name(own[0].vehicle);
                found.entry(journey).or_default().push(Bus { name, times });
            }
            account.add(Item::Ping, Fate::NotUnderWay, uncounted);
        }
    }
    Ok(found)
}
