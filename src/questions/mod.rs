//! The side that reads: questions put to a sealed file. Nothing here knows how the file was made, or how an
//! answer is shown.

pub mod archive;
pub mod contract;
pub mod describe;
pub mod diff;
mod diff_digest;
pub mod figures;
pub mod misread;
mod missing_days;
pub mod retime;
pub mod run_sql;
pub mod scope;
pub mod stops;
pub mod timetable;
pub mod tools;
pub mod trips;
