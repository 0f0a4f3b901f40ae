//! What follows from a file's rows, each worked out in one place: ingest stores it, and the seal check compares it.

pub mod calendar;
pub mod counts;
pub mod cover;
pub mod delivery;
pub mod observations;
pub mod stop_keys;
pub mod trip;
pub mod visit;
