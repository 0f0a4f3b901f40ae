//! The questions about the timetable, one to a file.

pub mod delivered;
pub mod departures;
pub mod fare;
pub mod feed_report;
pub mod journey;
mod planner;
pub mod routes;
pub mod shape;
pub mod shared;
pub mod stops;
pub mod transfers;
