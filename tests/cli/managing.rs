//! League tables, reviews and knock-on delay, on exports whose truth is known.

use fastrand::Rng;
use serde_json::{Value, json};
use tripseal::SealedFile;

use crate::support::export::{Trip, export, export_with, trip};
use crate::support::outside::mumbai;
use crate::support::simulated::{daily_chance, drawn, rate, stormy_chance, working_days};
use crate::support::{Folder, assert_has, assert_says, column, words};

const RUNS: usize = 100;

/// Each run is a network of three routes, in weeks of its own. `one` gives a trip's owner and its chance of being
/// late, from its route, day, hour and that route's chance on the day.
fn leagues(
    seed: u64,
    days: usize,
    of_day: fn(&mut Rng, usize) -> f64,
    one: impl Fn(&mut Rng, usize, i64, i64, f64) -> (usize, f64),
) -> Vec<Value> {
    let mut random = Rng::with_seed(seed);
    let mut trips = Vec::new();
    for run in 0..RUNS {
        for (route, day) in (0..3).flat_map(|route| working_days(days).map(move |day| (route, day)))
        {
            let usual = of_day(&mut random, route);
            for hour in 7..15 {
                let (owner, chance) = one(&mut random, route, day, hour, usual);
                let route = format!("N{run}-{route}");
                trips.push(Trip {
                    id: format!("{route}-{hour}"),
                    route,
                    vehicle: format!("{owner}-{run}"),
                    ..drawn(&mut random, day, hour, chance)
                });
            }
        }
    }
    let folder = Folder::with_export(
        export_with("operator", &trips, |trip| {
            format!("O{}", &trip.vehicle[..1])
        }),
        &[],
    );
    let file = SealedFile::open(folder.path("trips.db")).unwrap();
    let league = |run| json!({ "by": "operator", "where": ([0, 1, 2].map(|route| format!("route=N{run}-{route}"))) });
    (0..RUNS)
        .map(|run| file.ask("break_down", league(run)).unwrap()["groups"].take())
        .collect()
}

fn names_anyone(groups: &Value) -> bool {
    column(groups, "against_expected")
        .iter()
        .any(|found| found == "worse" || found == "better")
}

#[test]
fn the_owner_with_the_hard_route_and_the_peaks_is_not_blamed() {
    let of_day = |random: &mut Rng, route| daily_chance(random, [0.4, 0.1, 0.1][route]);
    let runs = leagues(1, 20, of_day, |random, route, _, hour, usual| {
        let is_hard = route == 0 || hour == 8;
        let owner = if random.f64() < if is_hard { 0.7 } else { 0.1 } {
            0
        } else {
            random.usize(1..3)
        };
        (owner, usual + if hour == 8 { 0.3 } else { 0.0 })
    });
    let is_worst = |groups: &Value| {
        (1..3).all(|other| groups[0]["late_pct"].as_f64() > groups[other]["late_pct"].as_f64())
    };
    assert!(
        rate(
            "the owner with the hard work has the worst raw share",
            &runs,
            is_worst
        ) >= 95.0
    );
    assert!(rate("and any owner is named", &runs, names_anyone) <= 5.0);
}

#[test]
fn owners_who_take_whole_days_in_turn_are_not_blamed_for_the_weather() {
    for days in [5, 20] {
        let runs = leagues(
            2,
            days,
            |random, _| stormy_chance(random),
            |_, route, day, _, usual| ((route + day as usize) % 3, usual),
        );
        assert!(
            rate(
                &format!("whole days in turn, {days} days, with bad days"),
                &runs,
                names_anyone
            ) <= 5.0
        );
    }
}

#[test]
fn an_owner_who_is_late_more_often_is_found() {
    let runs = leagues(
        3,
        20,
        |random, _| daily_chance(random, 0.12),
        |random, _, _, _, usual| {
            let owner = random.usize(..3);
            (owner, usual + if owner == 0 { 0.2 } else { 0.0 })
        },
    );
    assert!(
        rate(
            "32% late against 12%",
            &runs,
            |groups| groups[0]["against_expected"] == "worse"
        ) >= 85.0
    );
}

#[test]
fn expected_late_trips_follow_the_routes_and_an_owner_alone_is_not_judged() {
    // On A, 6 of 10 are late, and on B 2 of 10. Ash runs 8 trips of A and 2 of B: 4.8 + 0.4.
    let mut trips = Vec::new();
    for day in 0..10 {
        for (route, is_late, is_ash) in [("A", day < 6, day < 8), ("B", day < 2, day >= 8)] {
            trips.push(Trip {
                vehicle: if is_ash { "Ash" } else { "Birch" }.into(),
                ..trip(route, day, 0, if is_late { 15 } else { 1 })
            });
        }
        trips.push(Trip {
            vehicle: "Cedar".into(),
            ..trip("C", day, 0, 20)
        });
    }
    let folder = Folder::with_export(
        export_with("operator", &trips, |trip| trip.vehicle.clone()),
        &[],
    );
    let league = folder.json(&words("breakdown operator --worst-first"));
    assert_has!(league["groups"], [
        { "key": "Cedar", "late_count": 10, "expected_late_count": 10, "against_expected": "cannot_be_compared" },
        { "key": "Ash", "late_count": 6, "expected_late_count": 5.2 },
        { "key": "Birch", "late_count": 2, "expected_late_count": 2.8 },
    ]);
    assert_says(&league["summary"], &["cannot be compared fairly"]);
}

/// Nine weeks of one route, 10% late, with `last_week` in place of the trips of the ninth.
fn nine_weeks(
    route: &str,
    random: &mut Rng,
    usual: f64,
    last_week: impl Fn(Trip) -> Option<Trip>,
) -> Vec<Trip> {
    let hours = working_days(45).flat_map(|day| (7..17).map(move |hour| (day, hour)));
    let one = |(day, hour)| Trip {
        id: format!("{route}-{hour}"),
        route: route.into(),
        vehicle: format!("{route}-{}", hour % 2),
        ..drawn(random, day, hour, usual)
    };
    hours
        .map(one)
        .filter_map(|trip| {
            if trip.day < 56 {
                Some(trip)
            } else {
                last_week(trip)
            }
        })
        .collect()
}

#[test]
fn a_review_finds_each_kind_and_takes_a_dead_tracker_for_no_improvement() {
    let random = &mut Rng::with_seed(4);
    let is_late = |trip: &Trip| trip.delay_s >= Some(600);
    let trips = [
        nine_weeks("STEADY", random, 0.05, Some),
        nine_weeks("WORSE", random, 0.1, |trip| {
            Some(Trip {
                delay_s: trip.delay_s.map(|delay_s| delay_s + 600),
                ..trip
            })
        }),
        nine_weeks("BETTER", random, 0.6, |trip| {
            Some(Trip {
                delay_s: trip.delay_s.map(|delay_s| delay_s % 400),
                ..trip
            })
        }),
        nine_weeks("DEAD", random, 0.6, |trip| {
            Some(Trip {
                delay_s: trip.delay_s.filter(|_| !is_late(&trip)),
                ..trip
            })
        }),
        nine_weeks("GONE", random, 0.05, |_| None),
        nine_weeks("COPIED", random, 0.0, |trip| {
            Some(Trip {
                delay_s: Some(0),
                ..trip
            })
        }),
    ];
    let folder = Folder::with_export(export(&trips.concat()), &[]);
    let review = folder.json(&["review"]);
    let item = |kind, route| json!({ "kind": kind, "route_id": route });
    assert_has!(
        review["items"],
        [
            item("worse", "WORSE"),
            item("missed_target", "WORSE"),
            item("doubt", "GONE"),
            item("doubt", "COPIED"),
            item("coverage", "GONE"),
            item("coverage", "DEAD"),
            item("better", "BETTER")
        ]
    );
    assert_has!(review["baseline"], { "dates": { "from": "2026-06-15", "to": "2026-08-09" }, "trip_count": 2400 });
    folder
        .run(&words("review --baseline 2026-08"))
        .fails(3, &["two periods share"]);
}

/// A bus runs A, and ten minutes after it is due in, B. On day `n` it comes in `5n` minutes late, and B leaves two
/// minutes after that, or on time.
fn interlined() -> Vec<Trip> {
    let day = |day: i64| {
        let left_late_s = 60 * (5 * day + 2 - 10).max(0);
        let of_bus = |trip| Trip {
            vehicle: "BUS".into(),
            ..trip
        };
        [
            trip("A", day, 0, 5 * day),
            Trip {
                departure_min: 370,
                left_late_s,
                delay_s: Some(left_late_s),
                ..trip("B", day, 0, 0)
            },
        ]
        .map(of_bus)
    };
    (0..7).flat_map(day).collect()
}

#[test]
fn a_late_start_is_split_into_what_it_inherited_from_any_route_and_the_rest() {
    let folder = Folder::with_export(export(&interlined()), &[]);
    // B left 12, 17 and 22 minutes late on the last three days, of which 10, 15 and 20 were inherited.
    let answer = folder.json(&["explain", "B"]);
    assert_has!(answer["knock_on"], {
        "late_count": 3, "after_late_inbound_count": 3, "late_only_by_inheritance_count": 3,
        "inherited_min": 45, "own_min": 6, "layover_min": 10, "layover_to_absorb_min": 30,
    });
    assert_says(
        &answer["summary"],
        &["Without the inherited delay, the target is met"],
    );
    assert_has!(folder.json(&["explain", "A"])["knock_on"], { "late_count": 5, "after_late_inbound_count": 0 });
}

#[test]
fn knock_on_is_not_told_where_a_bus_is_due_in_two_places() {
    let overlapping: Vec<Trip> = interlined()
        .into_iter()
        .map(|trip| Trip {
            run_min: 80,
            ..trip
        })
        .collect();
    let answer = Folder::with_export(export(&overlapping), &[]).json(&["explain", "B"]);
    assert_has!(answer["knock_on"], { "late_count": 3, "after_late_inbound_count": null, "overlapping_count": 3 });
    assert_says(&answer["summary"], &["Knock-on delay cannot be told"]);
}

#[test]
#[ignore = "needs the outside data"]
fn nor_in_the_mumbai_week() {
    let answer = mumbai().json(&["explain", "12"]);
    assert_has!(answer["knock_on"], { "late_count": 6, "after_late_inbound_count": null });
    assert_says(&answer["knock_on"]["explanation"], &["overlap"]);
}
