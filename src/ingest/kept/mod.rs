//! The operator's own columns, from the exports and from look-ups.

pub mod cells;
pub mod choice;
pub mod earlier;
pub mod lookup;
mod personal;
pub mod values;
