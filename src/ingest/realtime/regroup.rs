//! Puts flattened trip updates together again as snapshots. Rows come in any order, so they wait on disk.

use prost::Message;
use sha2::{Digest, Sha256};

use super::disk_map::DiskMap;
use super::message::*;
use crate::error::{Result, fail};

/// Neighbouring rows of one update are stored together, up to this many.
const MOST_STOPS_HELD: usize = 1000;
/// A part is filed under its snapshot's time, and a hash of all that it says but its stops.
const KEY_BYTES: usize = 4 + 16;

pub struct Regrouper {
    parts: DiskMap,
    /// The latest update: its time, the bytes of all but its stops, and those.
    at: u32,
    head: Vec<u8>,
    stops: Vec<StopTimeUpdate>,
}

impl Regrouper {
    pub fn new() -> Result<Self> {
        Ok(Self {
            parts: DiskMap::new()?,
            at: 0,
            head: Vec::new(),
            stops: Vec::new(),
        })
    }

    pub fn add(&mut self, at: u32, mut update: TripUpdate) -> Result<()> {
        let stops = std::mem::take(&mut update.stop_time_update);
        let head = update.encode_to_vec();
        if (at, &head) != (self.at, &self.head) || self.stops.len() >= MOST_STOPS_HELD {
            self.store()?;
            (self.at, self.head) = (at, head);
        }
        self.stops.extend(stops);
        Ok(())
    }

    fn store(&mut self) -> Result<()> {
        if self.at == 0 {
            return Ok(());
        }
        let stops = TripUpdate {
            stop_time_update: std::mem::take(&mut self.stops),
            ..TripUpdate::default()
        };
        let key = [
            &self.at.to_be_bytes()[..],
            &Sha256::digest(&self.head)[..16],
        ]
        .concat();
        let part = [&key[..], &self.head, &stops.encode_to_vec()].concat();
        self.parts
            .insert(&[&key[..], &Sha256::digest(&part)[..16]].concat(), &part)?;
        Ok(())
    }

    /// Gives `take` each snapshot and its time, in order.
    pub fn finish(mut self, mut take: impl FnMut(u32, &[u8]) -> Result<()>) -> Result<()> {
        self.store()?;
        let mut key = [0; KEY_BYTES];
        let (mut update, mut snapshot) = (Vec::new(), Vec::new());
        let mut next_part = |part: &[u8]| {
            let (own_key, bytes) = part.split_first_chunk().unwrap_or((&[0; KEY_BYTES], &[]));
            if *own_key != key && !update.is_empty() {
                push_update(&mut snapshot, &std::mem::take(&mut update));
            }
            if time_of(own_key) != time_of(&key) && !snapshot.is_empty() {
                let header = FeedHeader {
                    gtfs_realtime_version: "2.0".into(),
                    incrementality: 0,
                    timestamp: time_of(&key).into(),
                };
                push_field(&mut snapshot, HEADER, &header);
                take(time_of(&key), &std::mem::take(&mut snapshot))?;
            }
            key = *own_key;
            update.extend(bytes);
            if snapshot.len() > MAX_SNAPSHOT_BYTES || update.len() > 16 * MAX_ENTITY_BYTES {
                fail!(
                    "a table of trip updates has more rows for one moment than a snapshot can hold. Check that its column for the snapshot's time is the right one."
                );
            }
            Ok(())
        };
        self.parts.for_each(&mut next_part)?;
        // An empty part ends the last.
        next_part(&[])
    }
}

fn time_of(key: &[u8; KEY_BYTES]) -> u32 {
    u32::from_be_bytes([key[0], key[1], key[2], key[3]])
}

/// Protocol buffers read several `parts` as one message, with all of their stops.
fn push_update(snapshot: &mut Vec<u8>, parts: &[u8]) {
    let mut update = TripUpdate::decode(parts).unwrap_or_default();
    let stops = &mut update.stop_time_update;
    stops.sort_unstable_by(|a, b| {
        (a.stop_sequence, a.instant(), a).cmp(&(b.stop_sequence, b.instant(), b))
    });
    stops.dedup();
    let entity = FeedEntity {
        trip_update: Some(update),
        ..FeedEntity::default()
    };
    push_field(snapshot, ENTITY, &entity);
}
