//! The side that writes: from sources to a sealed file. A bad row becomes a flag; `Err` means that the job
//! cannot go on.

mod aliases;
pub mod build;
pub mod contract;
pub mod dealings;
mod dedupe;
mod exceptions;
pub mod export;
mod export_order;
pub mod folder;
mod from_sealed;
pub mod gtfs;
pub mod intake;
#[cfg(any(test, fuzzing))]
pub mod invariants;
pub mod kept;
pub mod layout;
pub mod layouts;
pub mod ledger;
mod lone_dates;
mod misread;
mod names;
mod notes;
pub mod options;
mod origin;
pub mod parse;
pub mod part;
pub mod plan;
pub mod read;
pub mod realtime;
pub mod rederive;
mod repeats;
mod row;
pub mod settings;
pub mod settled;
mod side_table;
pub mod visits;
pub mod write;

/// Told what is happening, often.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);
