//! What the timetable's tools share: naming a stop, a route or a moment, and reading a run.

pub mod calls;
pub mod delivered;
pub mod excluded;
pub mod fares;
pub mod fares_v2;
pub mod find_stop;
pub mod lines;
pub mod modes;
pub mod places;
pub mod punctuality;
pub mod routes;
pub mod service_days;
pub mod stop_search;
pub mod stops;
pub mod towns;
pub mod translations;
pub mod versions;
pub mod when;
pub mod window;
