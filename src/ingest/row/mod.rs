//! One record at a time: is it a trip, when did it run, and which rules does it break?

pub mod conventions;
mod doubtful;
mod handover;
pub mod numbering;
pub mod reader;
pub mod rules;
mod skip;
pub mod statuses;
mod stops;
mod times;
