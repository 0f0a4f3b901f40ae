//! What an answer says in words holds of the rows, also where a filter, a timetable or a cancellation could hide it.

use fastrand::Rng;
use serde_json::Value;

use crate::support::export::{Trip, export, export_with, trip};
use crate::support::simulated::{daily_chance, drawn, rate, working_days};
use crate::support::{Folder, assert_has, assert_says, column, line, words};

#[test]
fn a_filter_that_hides_the_other_buses_is_not_taken_for_there_being_none() {
    // A is late on R and punctual on S. B, of another owner, is punctual on R.
    let on = |route, bus: &str, day, slot, delay_min| Trip {
        vehicle: bus.into(),
        ..trip(route, day, slot, delay_min + day % 5)
    };
    let day = |day| {
        [
            on("R", "A", day, 0, 20),
            on("R", "B", day, 1, 1),
            on("S", "A", day, 2, 1),
        ]
    };
    let trips: Vec<Trip> = (0..14).flat_map(day).collect();
    let folder = Folder::with_export(
        export_with("operator", &trips, |trip| trip.vehicle.clone()),
        &[],
    );
    for filter in [
        "--where operator=A",
        "--vehicle A",
        "--without vehicle=B",
        "--time-of-day 05:00",
    ] {
        let found = &folder.json(&words(&format!("explain R {filter}")))["bus_or_route"];
        assert_has!(found, { "points_to": "cannot_be_told" });
        assert_says(&found["explanation"], &["the filter leaves no other bus"]);
        assert!(
            !found["explanation"]
                .to_string()
                .contains("ran no other route")
        );
    }
}

#[test]
fn delay_that_was_inherited_raises_no_doubt_about_the_clock() {
    // The bus is due in at 06:00, comes some 25 minutes late, and leaves at once on its 06:10.
    let day = |day: i64, second_route| {
        let left_late_s = 60 * (16 + day % 5);
        let second = Trip {
            departure_min: 370,
            left_late_s,
            delay_s: Some(left_late_s + 7 * day),
            vehicle: "BUS-A".into(),
            ..trip(second_route, day, 1, 0)
        };
        [trip("A", day, 0, 25 + day % 5), second]
    };
    for (route, questions) in [("A", &["explain", "route"][..]), ("B", &["explain"])] {
        let trips: Vec<Trip> = (0..14).flat_map(|number| day(number, route)).collect();
        let folder = Folder::with_export(export(&trips), &[]);
        let ask = |question| folder.json(&[question, route, "--time-of-day", "06:10"]);
        assert_has!(ask("explain")["knock_on"], { "after_late_inbound_count": 14 });
        questions
            .iter()
            .for_each(|question| assert_has!(ask(question), { "doubts": [] }));
    }
}

#[test]
fn a_week_that_lost_its_arrivals_is_not_one_that_never_missed() {
    for lost in [2, 7] {
        let own = |day| Trip {
            delay_s: Some(60 * (day % 5)).filter(|_| !(14..14 + lost).contains(&day)),
            ..trip("R", day, 0, 0)
        };
        let folder = Folder::with_export(export(&Vec::from_iter((0..35).map(own))), &[]);
        assert_has!(folder.json(&["route", "R"])["pattern"], { "finding": "cannot_tell_yet", "weeks_judged": 4 });
    }
}

#[test]
fn an_owner_that_hides_its_late_trips_is_not_better_nor_the_other_worse() {
    let random = &mut Rng::with_seed(5);
    let mut trips = weeks_of("R", random, 8, |_| 0.4);
    let owner = |trip: &Trip| {
        if (trip.day + trip.departure_min / 60) % 2 == 0 {
            "A"
        } else {
            "B"
        }
        .to_owned()
    };
    for trip in trips.iter_mut().filter(|trip| owner(trip) == "A") {
        trip.delay_s = trip.delay_s.filter(|&delay_s| delay_s < 600);
    }
    let answer = Folder::with_export(export_with("operator", &trips, owner), &[])
        .json(&["breakdown", "operator"]);
    assert_eq!(
        column(&answer["groups"], "against_expected"),
        ["rests_on_excluded_trips"; 2]
    );
}

/// Weekdays from Monday 15 June, with ten trips on each, late with the `chance` of that day.
fn weeks_of(route: &str, random: &mut Rng, weeks: usize, chance: impl Fn(i64) -> f64) -> Vec<Trip> {
    let mut trips = Vec::new();
    for day in working_days(5 * weeks) {
        let chance = daily_chance(random, chance(day));
        trips.extend((7..17).map(|hour| Trip {
            id: format!("{route}-{hour}"),
            route: route.into(),
            vehicle: format!("{route}-{}", hour % 2),
            ..drawn(random, day, hour, chance)
        }));
    }
    trips
}

#[test]
fn a_padded_timetable_is_no_improvement_in_a_review() {
    let mut trips = weeks_of("R", &mut Rng::with_seed(1), 9, |_| 0.6);
    for trip in trips.iter_mut().filter(|trip| trip.day >= 56) {
        trip.run_min += 15;
        trip.delay_s = trip.delay_s.map(|delay_s| delay_s - 900);
    }
    let review = Folder::with_export(export(&trips), &[]).json(&["review"]);
    assert_has!(review["items"], [{ "kind": "better_on_paper" }]);
    assert_says(
        &review["items"][0]["explanation"],
        &["late on 0 of 50", "on the old times"],
    );
}

/// Five routes that are 10% late, up to the end of August. From `collapse`, a day, the first is 65% late.
fn summer(seed: u64, collapse: i64) -> Folder {
    let random = &mut Rng::with_seed(seed);
    let route = |number| {
        let chance = |day| {
            if number == 0 && day >= collapse {
                0.65
            } else {
                0.1
            }
        };
        weeks_of(&format!("R{number}"), random, 12, chance)
    };
    let mut trips: Vec<Trip> = (0..5).flat_map(route).collect();
    trips.retain(|trip| trip.day <= 77);
    Folder::with_export(export(&trips), &[])
}

#[test]
fn a_months_report_names_a_route_that_collapsed_in_its_last_week() {
    // The month ends on a Monday.
    let folder = summer(1, 71);
    folder.run(&words("report --date-range 2026-08")).ok();
    let report = String::from_utf8(folder.read("report.html")).unwrap();
    assert_says(&report, &["R0 is worse", "from 2026-08-25 to 2026-08-31"]);
}

#[test]
fn searching_the_last_week_too_seldom_names_a_route_by_chance() {
    let reviews = |collapse| -> Vec<Value> {
        let review = |seed| summer(seed, collapse).json(&words("review --date-range 2026-08"));
        (0..60).map(review).collect()
    };
    let has = |review: &Value, kind: &str| column(&review["items"], "kind").contains(&kind.into());
    let is_moved = |review: &Value| has(review, "worse") || has(review, "better");
    assert!(rate("a month with no change", &reviews(i64::MAX), is_moved) <= 5.0);
    assert!(
        rate("a collapse in its last week", &reviews(71), |review| has(
            review, "worse"
        )) >= 90.0
    );
}

#[test]
fn the_trend_counts_cancelled_trips_as_the_verdict_does() {
    let trips: Vec<Trip> = (0..28).map(|day| trip("R", day, 0, day % 7)).collect();
    let is_cancelled = |trip: &Trip| trip.day >= 18;
    let trips = Vec::from_iter(trips.iter().map(|trip| Trip {
        delay_s: trip.delay_s.filter(|_| !is_cancelled(trip)),
        ..trip.clone()
    }));
    let status = |trip: &Trip| {
        if is_cancelled(trip) {
            "Cancelled"
        } else {
            "Completed"
        }
        .into()
    };
    let folder = Folder::with_export(export_with("status", &trips, status), &[]);
    folder.run(&["report"]).ok();
    let report = String::from_utf8(folder.read("report.html")).unwrap();
    assert_says(
        &report,
        &[
            "0 of 7 not on time",
            "3 of 7 not on time",
            "7 of 7 not on time",
        ],
    );
}

#[test]
fn a_percentile_is_the_same_at_a_stop_as_on_a_route() {
    let calls = (0..)
        .zip([0, 2, 4, 14])
        .flat_map(|(day, minutes): (i64, i64)| {
            line::calls("7", day, 480, "AB", &line::measured(&[0, 60 * minutes]))
        });
    let folder = line::sealed(&Vec::from_iter(calls));
    // PERCENTILE.INC of 0, 2, 4 and 14 minutes is 0.6 at a tenth, and 11 at nine tenths.
    assert_has!(folder.json(&["route", "7"]), { "p90_delay_min": 11 });
    let stops = &folder.json(&["along", "7"])["stops"];
    assert_has!(stops[1], { "p10_delay_s": 36, "p90_delay_s": 660 });
}

#[test]
fn a_delay_beside_the_threshold_is_given_to_the_second() {
    let nearly = crate::support::export::Trip {
        delay_s: Some(598),
        ..crate::support::export::trip("R-1", 0, 0, 0)
    };
    let folder = Folder::with_export(crate::support::export::export(&[nearly]), &[]);
    let summary = folder.json(&["trips", "--trip-id", "R-1-0"])["summary"].to_string();
    assert!(
        summary.contains("9 min 58 s, so it was not late"),
        "{summary}"
    );
}
