//! Seeded simulations. Each route of one sealed file is one run, so the product is asked as a user asks it.

use fastrand::Rng;
use serde_json::{Value, json};
use tripseal::SealedFile;

use super::Folder;
use super::export::{Trip, export, trip};

pub struct Simulation {
    file: SealedFile,
    runs: usize,
    _folder: Folder,
}

impl Simulation {
    /// `run` gives one route's trips; their route, ids and buses are then made its own.
    pub fn of(runs: usize, seed: u64, run: impl Fn(&mut Rng) -> Vec<Trip>) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut trips = Vec::new();
        for number in 0..runs {
            trips.extend(run(&mut random).into_iter().map(|trip| Trip {
                id: format!("N{number}-{}", trip.id),
                route: format!("N{number}"),
                vehicle: format!("{}-{number}", trip.vehicle),
                ..trip
            }));
        }
        let folder = Folder::with_export(export(&trips), &[]);
        Self {
            file: SealedFile::open(folder.path("trips.db")).unwrap(),
            runs,
            _folder: folder,
        }
    }

    pub fn ask(&self, tool: &str, arguments: Value) -> Value {
        self.file.ask(tool, arguments).unwrap()
    }

    /// The answer for each route.
    pub fn answers(&self, tool: &str, mut arguments: Value) -> Vec<Value> {
        let ask = |number| {
            arguments["route_id"] = json!(format!("N{number}"));
            self.ask(tool, arguments.clone())
        };
        (0..self.runs).map(ask).collect()
    }
}

/// The percentage of `runs` of which something `holds`. With `--nocapture`, the tests print each for the docs.
pub fn rate<T>(name: &str, runs: &[T], holds: impl Fn(&T) -> bool) -> f64 {
    let hits = runs.iter().filter(|run| holds(run)).count();
    let percent = 100.0 * hits as f64 / runs.len() as f64;
    println!("rate: {name}: {hits} of {} ({percent:.1}%)", runs.len());
    percent
}

/// The first so many days from Monday to Friday.
pub fn working_days(count: usize) -> impl Iterator<Item = i64> {
    (0..).filter(|day| day % 7 < 5).take(count)
}

/// A day's chance of a late trip, around `usual`, such that two trips of one day have a correlation of 0.1.
pub fn daily_chance(random: &mut Rng, usual: f64) -> f64 {
    // Pólya's urn, begun with a weight of nine, settles on a beta variable.
    let mut late = 9.0 * usual;
    for drawn in 9..300 {
        late += f64::from(random.f64() * f64::from(drawn) < late);
    }
    late / 300.0
}

/// Three days in ten are bad. Over many days, 26.6% of trips are late.
pub fn stormy_chance(random: &mut Rng) -> f64 {
    if random.f64() < 0.3 { 0.7 } else { 0.08 }
}

/// A trip due out on the `hour`, late with this `chance`, with times to the second.
pub fn drawn(random: &mut Rng, day: i64, hour: i64, chance: f64) -> Trip {
    let delay_s = if random.f64() < chance {
        random.i64(600..1500)
    } else {
        random.i64(-200..600)
    };
    Trip {
        departure_min: 60 * hour,
        left_late_s: random.i64(-30..200),
        delay_s: Some(delay_s),
        ..trip("R", day, hour, 0)
    }
}

/// Ten trips on each of `days`, with the chance that `of_day` gives.
pub fn route(
    random: &mut Rng,
    days: usize,
    mut of_day: impl FnMut(&mut Rng, i64) -> f64,
) -> Vec<Trip> {
    let day = |day| {
        let chance = of_day(random, day);
        (7..17)
            .map(|hour| drawn(random, day, hour, chance))
            .collect::<Vec<_>>()
    };
    working_days(days).flat_map(day).collect()
}
