//! Visits to stops, once their trips have been rolled up.

pub mod calls;
pub mod directions;
pub mod earlier;
pub mod status;
pub mod timetable;
