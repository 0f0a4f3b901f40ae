//! Finds journeys.

pub mod changes;
pub mod earliest;
pub mod legs;
mod network;
mod search;
