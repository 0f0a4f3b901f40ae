//! The questions about trips, one to a file, and their methods.

pub mod benchmark;
pub mod break_down;
pub mod bus_or_route;
pub mod challenge;
mod change;
pub mod compare;
pub mod detail;
pub mod explain;
mod fleet;
pub mod histogram;
pub mod list;
mod notes;
mod padding;
mod pattern;
pub mod quality;
pub mod rank;
mod rank_order;
mod rank_summary;
pub mod route;
mod run_times;
mod shape;
mod slots;
