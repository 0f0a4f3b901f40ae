//! One file for each question, each with a `TOOL`; the rest are their methods.

pub mod benchmark;
pub mod break_down;
mod bus_or_route;
pub mod challenge;
pub mod compare;
pub mod explain;
mod histogram;
mod notes;
mod padding;
mod pattern;
pub mod quality;
pub mod rank;
pub mod route;
mod run_times;
pub mod trips;
