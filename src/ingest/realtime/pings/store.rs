//! Each trip's pings. Beyond a few, they wait in a temporary file, so that memory does not grow with the archive.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use foldhash::HashMap;

use super::ping::Ping;
use crate::error::{Error, Result};
use crate::ingest::realtime::schedule::Journey;

const MOST_HELD: usize = if cfg!(test) { 100 } else { 1 << 20 };

#[derive(Default)]
struct Shelf {
    held: Vec<Ping>,
    /// Bytes of the file.
    written: Vec<Range<u64>>,
    /// Each bus on the trip, and the time of its first ping there.
    first_pings: HashMap<u32, u32>,
}

/// When a bus took up a trip.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FirstPing {
    pub vehicle: u32,
    pub at: u32,
    pub journey: Journey,
}

#[derive(Default)]
pub struct Store {
    shelves: HashMap<Journey, Shelf>,
    /// Those with pings in memory, and how many they have together.
    holding: Vec<Journey>,
    held_count: usize,
    file: Option<File>,
}

fn failed(error: io::Error) -> Error {
    Error::writing(&std::env::temp_dir(), error)
}

impl Store {
    /// Gives whether it is the trip's first.
    pub fn add(&mut self, journey: Journey, ping: Ping) -> Result<bool> {
        let shelf = self.shelves.entry(journey).or_default();
        let is_first = shelf.first_pings.is_empty();
        let first = shelf.first_pings.entry(ping.vehicle).or_insert(ping.at);
        *first = ping.at.min(*first);
        self.holding
            .extend(shelf.held.is_empty().then_some(journey));
        shelf.held.push(ping);
        self.held_count += 1;
        if self.held_count == MOST_HELD {
            self.write_out().map_err(failed)?;
        }
        Ok(is_first)
    }

    fn write_out(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let mut end = file.seek(SeekFrom::End(0))?;
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        for journey in self.holding.drain(..) {
            let shelf = self.shelves.entry(journey).or_default();
            let start = end;
            for ping in std::mem::take(&mut shelf.held) {
                writer.write_all(&ping.to_bytes())?;
                end += Ping::BYTES as u64;
            }
            shelf.written.push(start..end);
        }
        self.held_count = 0;
        writer.flush()
    }

    pub fn journeys(&self) -> Vec<Journey> {
        self.shelves.keys().copied().collect()
    }

    /// Of the buses that have a name, in order of bus and time.
    pub fn first_pings(&self) -> Vec<FirstPing> {
        let mut all = Vec::new();
        for (&journey, shelf) in &self.shelves {
            let named = shelf
                .first_pings
                .iter()
                .filter(|&(&vehicle, _)| vehicle != 0);
            all.extend(named.map(|(&vehicle, &at)| FirstPing {
                vehicle,
                at,
                journey,
            }));
        }
        all.sort_unstable();
        all
    }

    /// In order of bus and time.
    pub fn pings(&self, journey: Journey) -> Result<Vec<Ping>> {
        let Some(shelf) = self.shelves.get(&journey) else {
            return Ok(Vec::new());
        };
        let mut pings = shelf.held.clone();
        for (range, mut file) in shelf.written.iter().zip(self.file.iter().cycle()) {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            file.seek(SeekFrom::Start(range.start))
                .and_then(|_| file.read_exact(&mut bytes))
                .map_err(failed)?;
            let (each, _) = bytes.as_chunks();
            pings.extend(each.iter().copied().map(Ping::from_bytes));
        }
        pings.sort_unstable();
        Ok(pings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::day::Day;

    #[test]
    fn pings_come_back_from_the_file_as_they_went_in() {
        let journey = |trip| Journey {
            day: Day(1),
            trip,
            start_s: 0,
            due_out: 0,
        };
        let ping = |at: u32| Ping {
            vehicle: 7,
            at,
            lat_e7: -(at as i32),
            lon_e7: i32::MAX,
        };
        let mut store = Store::default();
        for at in (0..350).rev() {
            store.add(journey(at % 3), ping(at)).unwrap();
        }
        assert!(store.file.is_some());
        assert_eq!(
            store.pings(journey(1)).unwrap(),
            (1..350).step_by(3).map(ping).collect::<Vec<_>>()
        );
    }
}
