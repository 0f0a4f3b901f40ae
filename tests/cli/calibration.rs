//! How often each finding comes up on noise, and how often it finds a true effect. docs/verdicts.md has the rates.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::export::Trip;
use crate::support::simulated::{
    Simulation, daily_chance, drawn, rate, route, stormy_chance, working_days,
};

const RUNS: usize = 200;

/// 160 trips over 20 days. `duty` gives the bus of a day's hour, and its chance of being late.
fn fleet(random: &mut Rng, mut duty: impl FnMut(&mut Rng, i64, i64) -> (u32, f64)) -> Vec<Trip> {
    let trip = |(day, hour)| {
        let (bus, chance) = duty(random, day, hour);
        Trip {
            vehicle: format!("B{bus}"),
            ..drawn(random, day, hour, chance)
        }
    };
    working_days(20)
        .flat_map(|day| [7, 8, 10, 12, 14, 17, 18, 20].map(|hour| (day, hour)))
        .map(trip)
        .collect()
}

fn explained(seed: u64, run: impl Fn(&mut Rng) -> Vec<Trip>) -> Vec<Value> {
    let answers = Simulation::of(RUNS, seed, run).answers("explain_delay", json!({}));
    answers
        .into_iter()
        .map(|mut answer| answer["bus_or_route"].take())
        .collect()
}

fn blames_a_bus(found: &Value) -> bool {
    ["bus", "both", "bus_on_this_route"]
        .iter()
        .any(|blame| found["points_to"] == *blame)
}

/// Each day's chance, drawn once.
fn days_of(random: &mut Rng, chance: impl Fn(&mut Rng) -> f64) -> Vec<f64> {
    (0..28).map(|_| chance(random)).collect()
}

#[test]
fn one_of_six_equal_buses_is_seldom_blamed() {
    let found = explained(1, |random| {
        let days = days_of(random, |random| daily_chance(random, 0.2));
        fleet(random, |random, day, _| {
            (random.u32(..6), days[day as usize])
        })
    });
    assert!(rate("equal buses, by trip", &found, blames_a_bus) <= 5.0);
    assert!(
        rate(
            "a route on target is blamed",
            &found,
            |found| found["points_to"] == "route"
        ) <= 5.0
    );
}

#[test]
fn a_bus_is_seldom_blamed_for_the_days_that_it_ran() {
    let found = explained(2, |random| {
        let days: Vec<_> = days_of(random, stormy_chance)
            .into_iter()
            .map(|chance| (random.u32(..6), chance))
            .collect();
        fleet(random, |_, day, _| days[day as usize])
    });
    assert!(rate("equal buses, by day", &found, blames_a_bus) <= 5.0);
}

#[test]
fn a_bus_is_not_blamed_for_working_the_peaks() {
    let found = explained(3, |random| {
        fleet(random, |_, _, hour| {
            if [7, 8, 17, 18].contains(&hour) {
                (0, 0.5)
            } else {
                (1, 0.1)
            }
        })
    });
    assert!(rate("the peak bus", &found, blames_a_bus) <= 5.0);
    let says_so = |found: &Value| {
        found["explanation"]
            .to_string()
            .contains("time of day cannot be told apart")
    };
    assert!(rate("bus and time of day cannot be told apart", &found, says_so) >= 90.0);
}

#[test]
fn a_bad_bus_is_named() {
    let found = explained(4, |random| {
        fleet(random, |random, _, _| {
            Some(random.u32(..6))
                .map(|bus| (bus, if bus == 0 { 0.5 } else { 0.1 }))
                .unwrap()
        })
    });
    let is_named = |found: &Value| {
        blames_a_bus(found) && found["vehicle_plate"].as_str().unwrap().starts_with("B0-")
    };
    assert!(rate("one bad bus of six", &found, is_named) >= 80.0);
}

#[test]
fn a_bad_route_is_named() {
    let found = explained(5, |random| {
        let days = days_of(random, |random| daily_chance(random, 0.35));
        fleet(random, |random, day, _| {
            (random.u32(..6), days[day as usize])
        })
    });
    assert!(
        rate(
            "a route 35% late is blamed",
            &found,
            |found| found["points_to"] == "route"
        ) >= 80.0
    );
}

/// The rates of `recurring` and of `chronic`, which must never contradict each other.
fn persistence(name: &str, seed: u64, run: impl Fn(&mut Rng) -> Vec<Trip>) -> [f64; 2] {
    let simulation = Simulation::of(RUNS, seed, run);
    let patterns = simulation.answers("get_route_performance", json!({}));
    let shapes = simulation.answers("challenge_verdict", json!({}));
    let is_recurring = |answer: &Value| answer["pattern"]["finding"] == "recurring";
    for (pattern, shape) in patterns.iter().zip(&shapes) {
        let is_unknown = pattern["pattern"]["finding"] == "cannot_tell_yet";
        assert!(
            shape["shape"] != "chronic" || is_recurring(pattern) || is_unknown,
            "{pattern}"
        );
    }
    [
        rate(&format!("recurring, {name}"), &patterns, is_recurring),
        rate(&format!("chronic, {name}"), &shapes, |answer| {
            answer["shape"] == "chronic"
        }),
    ]
}

fn four_weeks(random: &mut Rng, late: f64) -> Vec<Trip> {
    route(random, 20, |random, _| daily_chance(random, late))
}

#[test]
fn a_route_that_keeps_its_target_is_seldom_called_a_pattern() {
    let rates = persistence("82% on time", 6, |random| four_weeks(random, 0.18));
    assert!(rates.iter().all(|&rate| rate <= 5.0));
}

#[test]
fn a_route_exactly_on_target_is_seldom_called_a_pattern() {
    let rates = persistence("80% on time", 7, |random| four_weeks(random, 0.2));
    assert!(rates.iter().all(|&rate| rate <= 5.0));
}

#[test]
fn a_route_that_misses_its_target_is_called_a_pattern() {
    let rates = persistence("65% on time", 8, |random| four_weeks(random, 0.35));
    assert!(rates.iter().all(|&rate| rate >= 85.0));
}

#[test]
fn lost_arrivals_do_not_make_a_pattern() {
    let rates = persistence("82% on time, a tenth unmeasured", 9, |random| {
        let lose = |trip: Trip, random: &mut Rng| Trip {
            delay_s: trip.delay_s.filter(|_| random.f64() > 0.1),
            ..trip
        };
        four_weeks(random, 0.18)
            .into_iter()
            .map(|trip| lose(trip, random))
            .collect()
    });
    assert!(rates.iter().all(|&rate| rate <= 5.0));
}

#[test]
fn a_recovery_is_told_from_a_lucky_spell() {
    let recovered = |name, seed, [before, after]: [f64; 2]| {
        let run = |random: &mut Rng| {
            route(random, 35, |random, day| {
                daily_chance(random, if day < 28 { before } else { after })
            })
        };
        let answers =
            Simulation::of(RUNS / 2, seed, run).answers("get_route_performance", json!({}));
        rate(name, &answers, |answer| {
            answer["pattern"]["finding"] == "recovered"
        })
    };
    assert!(recovered("recovered, always 25% late", 10, [0.25, 0.25]) <= 5.0);
    assert!(recovered("recovered, from 40% to 8% late", 11, [0.4, 0.08]) >= 80.0);
}

#[test]
fn an_interval_covers_the_truth_when_some_days_are_bad() {
    for days in [5, 20] {
        let simulation = Simulation::of(RUNS, 12, |random| {
            route(random, days, |random, _| stormy_chance(random))
        });
        let covers = |answer: &Value| {
            let [low, high] =
                ["low", "high"].map(|end| answer["late_pct_interval"][end].as_f64().unwrap());
            (low..=high).contains(&26.6)
        };
        let answers = simulation.answers("get_route_performance", json!({}));
        assert!(
            rate(
                &format!("an interval covers, {days} days"),
                &answers,
                covers
            ) >= 90.0
        );
    }
}

#[test]
fn equal_routes_are_a_close_call_and_unequal_ones_are_not() {
    // Each run has four weeks of its own, in which two routes run.
    let told_apart = |name, seed, chance: &dyn Fn(&mut Rng, usize) -> f64| {
        let calls = std::cell::Cell::new(0);
        let simulation = Simulation::of(RUNS, seed, |random| {
            let number = calls.replace(calls.get() + 1);
            let trips = route(random, 20, |random, _| chance(random, number % 2)).into_iter();
            trips
                .map(|trip| Trip {
                    day: trip.day + 28 * (number / 2) as i64,
                    ..trip
                })
                .collect()
        });
        let monday = |weeks: usize| {
            chrono::NaiveDate::from_ymd_opt(2026, 6, 15).unwrap()
                + chrono::Days::new(7 * weeks as u64)
        };
        let rank = |run| {
            let dates = format!(
                "{}..{}",
                monday(4 * run),
                monday(4 * run + 4).pred_opt().unwrap()
            );
            simulation.ask("rank_routes", json!({ "date_range": dates }))
        };
        rate(name, &Vec::from_iter((0..RUNS / 2).map(rank)), |ranking| {
            ranking["ranked"][0]["close_call_with_next"] == false
        })
    };
    assert!(
        told_apart("equal routes told apart", 13, &|random, _| stormy_chance(
            random
        )) <= 5.0
    );
    assert!(
        told_apart("40% told from 10% late", 14, &|random, which| daily_chance(
            random,
            [0.4, 0.1][which]
        )) >= 80.0
    );
}

/// The second half of `weeks` against the first.
fn called_changed(name: &str, seed: u64, weeks: usize, run: impl Fn(&mut Rng) -> Vec<Trip>) -> f64 {
    let dates = format!("2026-W{}..2026-W{}", 25 + weeks / 2, 24 + weeks);
    let answers =
        Simulation::of(RUNS, seed, run).answers("compare_periods", json!({ "date_range": dates }));
    rate(name, &answers, |answer| {
        answer["finding"] != "cannot_be_told_from_chance"
    })
}

#[test]
fn an_unchanged_route_is_seldom_called_changed() {
    assert!(
        called_changed("changed, with bad days", 15, 4, |random| route(
            random,
            20,
            |random, _| stormy_chance(random)
        )) <= 5.0
    );
}

#[test]
fn a_route_whose_weeks_vary_is_seldom_called_changed() {
    let run = |random: &mut Rng| {
        let weeks = days_of(random, |random| daily_chance(random, 0.25));
        route(random, 40, |random, day| {
            daily_chance(random, weeks[day as usize / 7])
        })
    };
    assert!(called_changed("changed, with bad weeks", 16, 8, run) <= 5.0);
}

#[test]
fn a_true_change_is_found() {
    let run = |random: &mut Rng| {
        route(random, 40, |random, day| {
            daily_chance(random, if day < 28 { 0.1 } else { 0.35 })
        })
    };
    assert!(called_changed("changed, from 10% to 35% late", 17, 8, run) >= 80.0);
}
