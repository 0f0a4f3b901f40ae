//! Times from TripUpdates. A forecast is never an observation: a time counts if the feed gave it as past and certain, or
//! if the stop left the feed just when the bus was forecast to pass it.

pub mod detours;
pub mod judge;
pub mod last_word;
mod place;
