//! How often a proposal is made on noise, finds a true overrun, and keeps its promise. docs/retiming.md has the rates.

use std::collections::HashMap;

use fastrand::Rng;

use crate::support::Folder;
use crate::support::export::{Trip, export, trip};
use crate::support::simulated::{daily_chance, rate, working_days};

const RUNS: usize = 200;
/// Two buses run three trips each morning and three each evening, with 8 minutes between them.
const DUTIES: [[i64; 6]; 2] = [
    [425, 493, 561, 965, 1033, 1101],
    [445, 513, 581, 985, 1053, 1121],
];
const OVERRUNNING: i64 = 425;

type Record = HashMap<String, String>;
/// When a departure leaves and how long it has, by when it used to leave.
type Times = HashMap<i64, (i64, i64)>;

/// `weeks` of one route on `times`. `road` gives the seconds over an hour that a day's departure takes.
fn drive(
    random: &mut Rng,
    route: usize,
    weeks: usize,
    times: &Times,
    mut road: impl FnMut(&mut Rng, i64, i64) -> i64,
) -> Vec<Trip> {
    let mut trips = Vec::new();
    for day in working_days(5 * weeks) {
        for (bus, duty) in DUTIES.iter().enumerate() {
            let mut came_in_s = 0;
            for &old in duty {
                let (departure_min, run_min) = times.get(&old).copied().unwrap_or((old, 60));
                let left_s = (60 * departure_min + random.i64(-30..120))
                    .max(came_in_s + random.i64(60..180));
                came_in_s = left_s + 3600 + road(random, day, old);
                trips.push(Trip {
                    id: format!("N{route}-{old}"),
                    vehicle: format!("N{route}-{bus}"),
                    departure_min,
                    run_min,
                    left_late_s: left_s - 60 * departure_min,
                    delay_s: Some(came_in_s - 60 * (departure_min + run_min)),
                    ..trip(&format!("N{route}"), day, 0, 0)
                });
            }
        }
    }
    trips
}

/// About normal, with this standard deviation in minutes.
fn noise(random: &mut Rng, minutes: i64) -> i64 {
    (0..3)
        .map(|_| random.i64(-60 * minutes..=60 * minutes))
        .sum()
}

/// Each route of one file is a run. Gives the `list` of the network's proposal.
fn proposals<const N: usize>(trips: &[Trip], lists: [&str; N]) -> [Vec<Record>; N] {
    let folder = Folder::with_export(export(trips), &[]);
    lists.map(|list| {
        let text = folder.run(&["retime", &format!("--csv={list}")]).ok();
        csv::Reader::from_reader(text.as_bytes())
            .deserialize()
            .map(Result::unwrap)
            .collect()
    })
}

fn number(record: &Record, field: &str) -> f64 {
    record[field].parse().unwrap()
}

fn minute(clock: &str) -> i64 {
    60 * clock[..2].parse::<i64>().unwrap() + clock[3..].parse::<i64>().unwrap()
}

/// Routes that only just meet the target: `chances` gives each departure's on a day, and they average one in five.
fn changed_on_noise(name: &str, seed: u64, weeks: usize, chances: impl Fn(&mut Rng) -> [f64; 2]) {
    let mut random = Rng::with_seed(seed);
    let mut trips = Vec::new();
    for (route, day) in
        (0..RUNS).flat_map(|route| working_days(5 * weeks).map(move |day| (route, day)))
    {
        let chances = chances(&mut random);
        for slot in 0..10 {
            let is_late = random.f64() < chances[slot as usize % 2];
            trips.push(Trip {
                delay_s: Some(if is_late {
                    random.i64(600..1500)
                } else {
                    random.i64(-200..600)
                }),
                ..trip(&format!("N{route}"), day, slot, 0)
            });
        }
    }
    let [routes] = proposals(&trips, ["routes"]);
    assert_eq!(routes.len(), RUNS);
    assert!(rate(name, &routes, |route| route["finding"] == "changed") <= 5.0);
}

#[test]
fn a_route_that_meets_its_target_seldom_gets_a_change() {
    changed_on_noise("just on target, 4 weeks", 1, 4, |_| [0.2; 2]);
    changed_on_noise(
        "just on target with good and bad days, 8 weeks",
        2,
        8,
        |random| [daily_chance(random, 0.2); 2],
    );
    changed_on_noise(
        "just on target with uneven departures, 8 weeks",
        3,
        8,
        |_| [0.1, 0.3],
    );
}

#[test]
fn a_departure_that_overruns_by_15_minutes_is_found() {
    for (seed, weeks, spread_min) in [(4, 4, 3), (5, 8, 6)] {
        let mut random = Rng::with_seed(seed);
        let road = |random: &mut Rng, _: i64, old: i64| {
            noise(random, spread_min) + 900 * i64::from(old == OVERRUNNING)
        };
        let trips = Vec::from_iter(
            (0..RUNS).flat_map(|route| drive(&mut random, route, weeks, &Times::new(), road)),
        );
        let [departures] = proposals(&trips, ["departures"]);
        let longer = |route: &usize, is_it: bool| {
            let name = format!("N{route}");
            let mut own = departures.iter().filter(|own| own["route_id"] == name);
            own.any(|own| {
                number(own, "proposed_run_min") > 60.0
                    && (minute(&own["departure"]) == OVERRUNNING) == is_it
            })
        };
        let (runs, name) = (
            Vec::from_iter(0..RUNS),
            format!("{weeks} weeks, give or take {spread_min} min"),
        );
        assert!(
            rate(&format!("overrun found, {name}"), &runs, |route| longer(
                route, true
            )) >= 90.0
        );
        assert!(
            rate(&format!("another lengthened, {name}"), &runs, |route| {
                longer(route, false)
            }) <= 5.0
        );
    }
}

/// Of `weeks`, the share of proposals whose late share on as many fresh weeks is within five points of their backtest's.
fn promises_kept(seed: u64, weeks: usize) -> f64 {
    // One departure overruns, one trip in twenty-five is held up, and each day has its own traffic.
    let drive_on = |random: &mut Rng, route, times: &Times| {
        let days = Vec::from_iter((0..7 * weeks).map(|_| noise(random, 1)));
        drive(random, route, weeks, times, |random, day, old| {
            let held_up_s = if random.u8(..25) == 0 {
                random.i64(480..1380)
            } else {
                0
            };
            days[day as usize] + noise(random, 3) + held_up_s + 900 * i64::from(old == OVERRUNNING)
        })
    };
    let mut random = Rng::with_seed(seed);
    let trips =
        Vec::from_iter((0..RUNS).flat_map(|route| drive_on(&mut random, route, &Times::new())));
    let [routes, departures] = proposals(&trips, ["routes", "departures"]);
    let miss = |route: &Record| {
        let own = departures
            .iter()
            .filter(|own| own["route_id"] == route["route_id"]);
        let new_times = |own: &Record| {
            (
                minute(&own["proposed_departure"]),
                number(own, "proposed_run_min") as i64,
            )
        };
        let times = own
            .map(|own| (minute(&own["departure"]), new_times(own)))
            .collect();
        let fresh = drive_on(&mut random, 0, &times);
        let late = fresh
            .iter()
            .filter(|trip| trip.delay_s >= Some(600))
            .count();
        100.0 * late as f64 / fresh.len() as f64 - number(route, "proposed_late_pct")
    };
    let misses = Vec::from_iter(routes.iter().map(miss));
    let bias = misses.iter().sum::<f64>() / RUNS as f64;
    println!("fresh weeks less the promise, on average: {bias:.2} points");
    assert!(bias.abs() < 1.0);
    rate(&format!("promise kept, {weeks} weeks"), &misses, |points| {
        points.abs() <= 5.0
    })
}

#[test]
fn fresh_weeks_run_to_the_proposal_keep_its_promise() {
    // One week is a small test.
    assert!(promises_kept(7, 4) >= 60.0);
    assert!(promises_kept(6, 8) >= 90.0);
}
