//! The operator's own columns, from the exports and from look-ups.

pub mod cells;
pub mod choice;
pub mod from_sealed;
pub mod lookup;
mod personal;
pub mod values;
