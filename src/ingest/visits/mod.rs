//! Visits to stops, once their trips have been rolled up.

pub mod calls;
pub mod directions;
pub mod from_sealed;
pub mod status;
pub mod timetable;
