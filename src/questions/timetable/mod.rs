//! The questions about the timetable, one to a file.

pub mod changes;
pub mod delivered;
pub mod departures;
pub mod fare;
pub mod feed_report;
mod itinerary;
pub mod journey;
mod planner;
pub mod routes;
pub mod shape;
pub mod shared;
pub mod stops;
mod terminus;
pub mod transfers;
