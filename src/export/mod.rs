//! The trips, or a breakdown, as a file for another program.

pub mod breakdown;
pub mod cell;
pub mod flat;
mod parquet;
pub mod target;
mod text;
pub mod tides;
pub mod trip_stream;
pub mod trips;
mod workbook;
