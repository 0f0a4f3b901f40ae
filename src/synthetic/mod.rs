//! Made-up exports from a seed: the samples, and what the generators in examples/generate/ build on.

pub mod feed;
mod month;
mod stops;
mod town;
mod trip;
mod week;
mod week_feed;

pub use self::month::write_month;
pub use self::stops::write_sample_stops;
pub use self::town::Town;
pub use self::trip::{Fault, Trip, write_export};
pub use self::week::sample_week;
pub use self::week_feed::write_sample_feed;
pub use crate::model::day::{Day, time_text};
