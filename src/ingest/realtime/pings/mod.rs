//! Times from positions: pings are put along their trip's path, and a stop is timed between the two on either side.

mod blocks;
mod chain;
mod course;
mod path;
pub mod ping;
pub mod store;
mod timing;
mod track;
pub mod trips;
