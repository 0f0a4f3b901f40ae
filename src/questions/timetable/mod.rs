//! The timetable's tools, one to a file, and what it adds to the export's.

pub mod additions;
pub mod delivered;
pub mod departures;
pub mod fare;
pub mod feed_report;
pub mod journey;
mod planner;
pub mod routes;
pub mod shape;
mod shared;
pub mod stops;
pub mod transfers;
