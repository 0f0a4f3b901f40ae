//! Times from positions: pings are put along their trip's path, and a stop is timed between the two on either side.

mod chain;
mod course;
mod headings;
mod path;
pub mod ping;
pub mod store;
pub mod table;
mod timing;
mod track;
pub mod trips;
