//! Writes a made-up export to standard output, or a made-up GTFS feed to a folder.
//!
//! ```text
//! cargo run --example generate week > data/trips.csv
//! cargo run --release --example generate city 1000000 [shuffled] > city.csv
//! cargo run --release --example generate town 200 26 town
//! cargo run --example generate week-feed data/gtfs
//! cargo run --release --example generate city-feed 5000000 city-gtfs
//! cargo run --release --example generate country-feed 35000000 country-gtfs
//! ```

mod city;
mod city_feed;
mod country;

use std::error::Error;
use std::io::stdout;

use tripseal::synthetic::{Town, sample_week, write_export, write_sample_feed};

use self::city::write_city;
use self::city_feed::write_city_feed;
use self::country::write_country_feed;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["week"] => write_export(sample_week(), stdout())?,
        ["city", rows] => write_city(rows.parse()?, false, stdout())?,
        ["city", rows, "shuffled"] => write_city(rows.parse()?, true, stdout())?,
        ["town", routes, days, folder] => Town {
            routes: routes.parse()?,
            days: days.parse()?,
            ..Town::default()
        }
        .write(folder.as_ref())?,
        ["week-feed", folder] => write_sample_feed(folder.as_ref())?,
        ["city-feed", stop_times, folder] => write_city_feed(stop_times.parse()?, folder.as_ref())?,
        ["country-feed", stop_times, folder] => {
            write_country_feed(stop_times.parse()?, folder.as_ref())?
        }
        _ => {
            return Err(
                "usage: generate week | city ROWS [shuffled] | town ROUTES DAYS DIR | week-feed DIR | city-feed ROWS DIR | country-feed ROWS DIR"
                    .into(),
            );
        }
    }
    Ok(())
}
