//! The questions about trips, one to a file, and their methods.

pub mod benchmark;
pub mod break_down;
pub mod bus_or_route;
pub mod challenge;
pub mod compare;
pub mod detail;
pub mod explain;
pub mod histogram;
pub mod list;
mod notes;
mod padding;
mod pattern;
pub mod quality;
pub mod rank;
pub mod route;
mod run_times;
