//! The questions about stops along the way.

pub mod headways;
pub mod line;
pub mod performance;
pub mod segments;
pub mod tally;
pub mod visit_list;
pub mod visits;
pub mod waits;
