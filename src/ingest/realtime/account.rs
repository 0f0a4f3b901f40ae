//! What became of each snapshot, trip update and ping, and when the archive was recording.

use std::collections::BTreeSet;

use ecow::EcoString;

use crate::model::archive::{Fate, Item};
use crate::model::named_enum;

/// A longer silence is a gap in the archive.
const LONGEST_SILENCE_MIN: u32 = 5;

named_enum! {
    /// What told which trip a report is of.
    MatchedBy {
        TripId = "trip_id",
        RouteAndStart = "route_and_start",
        RespeltId = "respelt_trip_id",
        Export = "vehicle_in_export",
        Block = "block",
    }
}

#[derive(Default)]
pub struct Account {
    pub matched: [u64; MatchedBy::ALL.len()],
    read: [u64; Item::ALL.len()],
    fates: [[u64; Fate::ALL.len()]; Item::ALL.len()],
    /// For each fate, the first in order of the trip ids that met it.
    examples: [EcoString; Fate::ALL.len()],
    minutes: BTreeSet<u32>,
    latest_minute: u32,
}

impl Account {
    /// Counted apart from the fates, so that the seal check can tell if an item has none.
    pub fn read(&mut self, item: Item) {
        self.read[item as usize] += 1;
    }

    pub fn read_count(&self, item: Item) -> u64 {
        self.read[item as usize]
    }

    pub fn add(&mut self, item: Item, fate: Fate, count: u64) {
        self.fates[item as usize][fate as usize] += count;
    }

    pub fn count(&self, item: Item, fate: Fate) -> u64 {
        self.fates[item as usize][fate as usize]
    }

    pub fn note_example(&mut self, fate: Fate, trip_id: &str) {
        let first = &mut self.examples[fate as usize];
        if !trip_id.is_empty() && (first.is_empty() || trip_id < first.as_str()) {
            *first = trip_id.into();
        }
    }

    /// Empty if there is none.
    pub fn example(&self, fate: Fate) -> &str {
        &self.examples[fate as usize]
    }

    /// Trip updates and pings with any of `fates`.
    pub fn reports(&self, fates: &[Fate]) -> u64 {
        let both = |&fate: &Fate| self.count(Item::TripUpdate, fate) + self.count(Item::Ping, fate);
        fates.iter().map(both).sum()
    }

    pub fn fates(&self) -> impl Iterator<Item = (Item, Fate, u64)> {
        let of = move |&item: &Item| {
            Fate::ALL
                .iter()
                .map(move |&fate| (item, fate, self.count(item, fate)))
        };
        Item::ALL.iter().flat_map(of).filter(|found| found.2 > 0)
    }

    pub fn was_recording(&mut self, at: u32) {
        if std::mem::replace(&mut self.latest_minute, at / 60) != at / 60 {
            self.minutes.insert(at / 60);
        }
    }

    /// The first and last second of each stretch of recording, in whole minutes.
    pub fn spans(&self) -> Vec<[u32; 2]> {
        let mut spans: Vec<[u32; 2]> = Vec::new();
        for &minute in &self.minutes {
            match spans.last_mut() {
                Some([_, last]) if minute - *last / 60 <= LONGEST_SILENCE_MIN => {
                    *last = 60 * minute + 59
                }
                _ => spans.push([60 * minute, 60 * minute + 59]),
            }
        }
        spans
    }
}
