//! Doctored times raise the doubt of their kind, and honest ones seldom raise any.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::export::{Trip, export};
use crate::support::simulated::{Simulation, daily_chance, rate, route};
use crate::support::{Folder, assert_has, assert_says, column, repo, verdict_case};

#[test]
fn each_doctored_case_raises_its_doubt_wherever_a_verdict_is_given() {
    for (name, route, code, suspects) in [
        ("copied-schedule", "BAD", "copied_schedule", 84),
        ("piled-under-threshold", "BAD", "piled_under_threshold", 84),
        ("padded-when-late", "BAD", "uneven_schedule", 84),
        ("clock-minutes-fast", "GOOD", "clock_shift", 200),
        ("estimates", "K", "constant_delay", 24),
    ] {
        let folder = Folder::new();
        // As someone would who wants forecasts taken for observations.
        let ingest = ["ingest", &verdict_case(name), "--status", "estimated=ran"];
        assert_says(&folder.run(&ingest).ok(), &[&format!("Doubt: {route}: ")]);
        let answer = folder.json(&["route", route]);
        assert_has!(answer["doubts"], [{ "route_id": route, "code": code, "suspect_count": suspects }]);
        let explanation = answer["doubts"][0]["explanation"].as_str().unwrap();
        for question in [
            &["route", route, "--threshold", "5"][..],
            &["rank"],
            &["breakdown", "day"],
            &["explain", route],
            &["challenge", route],
            &["benchmark", "us-dot"],
        ] {
            assert_says(
                folder.json(question)["summary"].as_str().unwrap(),
                &[explanation],
            );
        }
        let from_cache = crate::support::Run::of(
            folder
                .command(&["route", route, "--json"])
                .env("TRIPSEAL_CACHE_ABOVE", "0"),
            b"",
        );
        assert_eq!(
            serde_json::from_str::<Value>(&from_cache.ok()).unwrap(),
            answer
        );
        folder.run(&["report"]).ok();
        assert_says(
            &String::from_utf8(folder.read("report.html")).unwrap(),
            &["The times raise a doubt", &explanation[..20]],
        );
    }
    assert_has!(Folder::ingested(&[&verdict_case("honest")]).json(&["rank"]), { "doubts": [] });
}

#[test]
fn exact_copies_of_punctual_trips_under_new_ids_do_not_dilute_the_late_ones() {
    let folder = Folder::ingested(&[&verdict_case("cloned-trips")]);
    assert_has!(folder.json(&["route", "BAD"]), { "trip_count": 200, "late_count": 84 });
    assert_has!(folder.json(&["quality"]), { "duplicate_count": 232 });
}

#[test]
fn a_schedule_that_is_not_the_sealed_timetables_raises_a_doubt() {
    let gtfs = ["--gtfs", &repo("data/gtfs")];
    let sample = std::fs::read_to_string(repo("data/trips.csv")).unwrap();
    assert_has!(Folder::with_export(&sample, &gtfs).json(&["route", "12"]), { "doubts": [] });
    // Each of its trips is now due when it came.
    let pad = |line: &str| {
        let mut cells: Vec<&str> = line.split(',').collect();
        if cells[2] == "R-12" {
            cells[8] = cells[9];
        }
        cells.join(",") + "\n"
    };
    let answer = Folder::with_export(sample.lines().map(pad).collect::<String>(), &gtfs)
        .json(&["route", "12"]);
    assert_has!(answer, { "verdict": "met_target", "doubts": [{ "code": "differs_from_timetable", "trip_count": 8 }] });
    assert_says(&answer["summary"], &["by up to 21 min"]);
}

#[test]
fn a_blamed_bus_with_a_wrong_clock_raises_a_doubt() {
    let mut random = Rng::with_seed(1);
    let mut trips = route(&mut random, 20, |_, _| 0.05);
    for trip in &mut trips {
        if random.u8(..5) == 0 {
            trip.vehicle = "FAST".into();
            trip.left_late_s += 720;
            trip.delay_s = trip.delay_s.map(|delay_s| delay_s + 720);
        }
    }
    let answer = Folder::with_export(export(&trips), &[]).json(&["explain", "R"]);
    assert_has!(answer, { "bus_or_route": { "points_to": "bus" }, "doubts": [{ "code": "clock_shift" }] });
    assert_says(&answer["summary"], &["On FAST, "]);
}

fn doubted(runs: usize, seed: u64, run: impl Fn(&mut Rng) -> Vec<Trip>) -> Vec<Vec<String>> {
    let answers = Simulation::of(runs, seed, run).answers("get_route_performance", json!({}));
    answers
        .iter()
        .map(|answer| column(&answer["doubts"], "code"))
        .collect()
}

#[test]
fn honest_routes_seldom_raise_a_doubt() {
    let codes = doubted(400, 2, |random| {
        // Rounded or not; tight or loose; with longer Fridays, or a new timetable part of the way through.
        let unit_s = random.choice([1, 30, 60, 60, 300]).unwrap();
        let spread_s = random.choice([60.0, 120.0, 240.0, 480.0]).unwrap();
        let centre_s = random.f64() * 300.0 - 60.0;
        let [friday_min, later_min] = [(); 2].map(|()| random.choice([0, 0, 5, 15]).unwrap());
        let days = random.choice([5, 20]).unwrap();
        let honest = |trip: Trip, random: &mut Rng| {
            let bell = (0..3).map(|_| random.f64() * 2.0 - 1.0).sum::<f64>();
            let held_up = if random.f64() < 0.15 {
                -random.f64().ln() * 600.0
            } else {
                0.0
            };
            let rounded = |seconds: f64| (seconds / unit_s as f64).round() as i64 * unit_s;
            Trip {
                run_min: 60
                    + friday_min * i64::from(trip.day % 7 == 4)
                    + later_min * i64::from(trip.day > 9),
                left_late_s: rounded(trip.left_late_s as f64),
                delay_s: Some(rounded(centre_s + spread_s * bell + held_up)),
                ..trip
            }
        };
        route(random, days, |_, _| 0.0)
            .into_iter()
            .map(|trip| honest(trip, random))
            .collect()
    });
    assert!(
        rate("an honest route raises a doubt", &codes, |codes| !codes
            .is_empty())
            <= 5.0,
        "{:?}",
        codes.concat()
    );
}

#[test]
fn doctoring_is_noticed_in_a_single_week() {
    let late_s = |trip: &Trip| trip.delay_s.filter(|&delay_s| delay_s >= 600);
    type Doctor<'a> = &'a dyn Fn(Trip) -> Vec<Trip>;
    let when_late = |trip: Trip, change: &dyn Fn(Trip, i64) -> Trip| match late_s(&trip) {
        Some(delay_s) => vec![change(trip, delay_s)],
        None => vec![trip],
    };
    let kinds: [(&str, &str, f64, Doctor<'_>); 5] = [
        ("copied", "copied_schedule", 90.0, &|trip| {
            when_late(trip, &|trip, _| Trip {
                delay_s: Some(0),
                ..trip
            })
        }),
        ("pulled to 9:59", "piled_under_threshold", 80.0, &|trip| {
            when_late(trip, &|trip, _| Trip {
                delay_s: Some(599),
                ..trip
            })
        }),
        ("padded when late", "uneven_schedule", 80.0, &|trip| {
            when_late(trip, &|trip, delay_s| Trip {
                run_min: 60 + delay_s / 60,
                delay_s: Some(delay_s % 60),
                ..trip
            })
        }),
        ("moved when late", "uneven_schedule", 80.0, &|trip| {
            when_late(trip, &|trip, delay_s| Trip {
                departure_min: trip.departure_min + delay_s / 60,
                left_late_s: trip.left_late_s - delay_s / 60 * 60,
                delay_s: Some(delay_s % 60),
                ..trip
            })
        }),
        ("cloned", "cloned_trips", 90.0, &|trip| {
            let clone = Trip {
                id: format!("{}x", trip.id),
                vehicle: "TWIN".into(),
                ..trip.clone()
            };
            late_s(&trip)
                .is_none()
                .then_some(clone)
                .into_iter()
                .chain([trip])
                .collect()
        }),
    ];
    for (name, code, least, doctor) in kinds {
        let codes = doubted(100, 3, |random| {
            route(random, 5, |random, _| daily_chance(random, 0.4))
                .into_iter()
                .flat_map(doctor)
                .collect()
        });
        assert!(
            rate(name, &codes, |codes| codes
                .iter()
                .any(|found| found == code))
                >= least,
            "{name}"
        );
    }
}
