//! Arrivals from what the buses themselves reported: archives of GTFS-Realtime, and tables of pings.
//!
//! An archive is read once, in any order, into a little state for each trip. Each trip's times are then worked out
//! from its state alone, so neither the order of snapshots nor their repeats can change one.

mod account;
mod added;
pub mod derive;
mod disk_map;
mod duties;
pub mod files;
mod gather;
#[cfg(any(test, fuzzing))]
pub mod invariants;
pub mod json;
mod matching;
pub mod message;
mod pings;
mod refusal;
mod regroup;
pub mod rows;
mod schedule;
mod sighting;
mod snapshots;
mod stream;
pub mod survey;
pub mod table;
pub mod tables;
mod times;
mod updates;
