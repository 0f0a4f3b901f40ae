//! What the timetable's tools share: naming a stop, a route or a moment, and reading a run.

pub mod calls;
pub mod delivered;
pub mod excluded;
pub mod fares;
pub mod find_stop;
pub mod routes;
pub mod stop_search;
pub mod stops;
pub mod when;
