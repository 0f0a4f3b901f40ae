//! Made-up exports from a seed: the sample week, and a city's year for benchmarks.

mod city;
mod city_feed;
mod country;
mod feed;
mod month;
mod stops;
mod town;
mod trip;
mod week;
mod week_feed;

pub use self::city::write_city;
pub use self::city_feed::write_city_feed;
pub use self::country::write_country_feed;
pub use self::month::write_month;
pub use self::stops::{write_city_stops, write_sample_stops};
pub use self::town::Town;
pub use self::trip::{Trip, write_export};
pub use self::week::sample_week;
pub use self::week_feed::write_sample_feed;
