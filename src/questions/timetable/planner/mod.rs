//! Finds journeys. `plan` chooses among what `search` finds on the day's `service` of the `network`.
//!
//! Times here are seconds from the start of the call's window.

pub mod ends;
mod grouped;
mod heading;
mod least_time;
pub mod legs;
pub mod network;
pub mod plan;
mod running_day;
mod runs;
mod search;
pub mod service;
mod staying;
mod through;
mod trail;
mod ways;
