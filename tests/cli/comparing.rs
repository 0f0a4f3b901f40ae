//! What `compare` makes of changes in the timetable, the trackers and the cancellations.

use serde_json::Value;

use crate::support::export::{Trip, export, trip};
use crate::support::{Folder, assert_has, assert_says, verdict_case};

/// Two weeks of ten trips a day. The first three of a day take 75 minutes for a scheduled 60, and the rest 60.
/// `second_week` may change a trip's schedule or lose its arrival; the time that it takes stays.
fn fortnight(second_week: impl Fn(i64, Trip) -> Trip) -> Vec<Trip> {
    let one = |day, slot| {
        let first = trip("R", day, slot, if slot < 3 { 15 } else { 0 });
        let changed = if day < 7 {
            first
        } else {
            second_week(slot, first)
        };
        Trip {
            delay_s: changed
                .delay_s
                .map(|delay_s| delay_s - 60 * (changed.run_min - 60)),
            ..changed
        }
    };
    (0..14)
        .flat_map(|day| (0..10).map(move |slot| one(day, slot)))
        .collect()
}

fn compared(export: String) -> Value {
    Folder::with_export(export, &[]).json(&["compare", "--date-range", "this week"])
}

#[test]
fn padding_is_seen_wherever_it_is_put() {
    for (peak_min, other_min, moved_min, departures) in
        [(6, 0, 0, 1), (7, -3, 0, 10), (10, 0, -10, 3)]
    {
        let mut trips = fortnight(|slot, trip| match slot {
            ..3 => Trip {
                run_min: 60 + peak_min,
                departure_min: trip.departure_min + moved_min,
                ..trip
            },
            _ => Trip {
                run_min: 60 + other_min,
                ..trip
            },
        });
        // One padded departure in eight moves the route's mean by under a minute.
        trips.retain(|trip| departures > 1 || !["R-1", "R-2"].contains(&trip.id.as_str()));
        let late_before = if departures > 1 { 21 } else { 7 };
        assert_has!(compared(export(&trips)), {
            "current": { "late_count": 0 }, "finding": "better", "explained_by_timetable": true,
            "on_baseline_timetable": { "late_count": late_before },
            "schedule_changes": [{ "departure_count": departures, "most_change_min": peak_min }],
        });
    }
}

#[test]
fn a_decline_that_padding_hides_is_named() {
    // In the second week every trip is 15 minutes slower, and is allowed 15 more.
    let trips = fortnight(|_, trip| Trip {
        run_min: 75,
        delay_s: trip.delay_s.map(|delay_s| delay_s + 900),
        ..trip
    });
    let answer = compared(export(&trips));
    assert_has!(answer, {
        "difference_points": 0, "finding": "cannot_be_told_from_chance", "finding_on_baseline_timetable": "worse",
    });
    assert_says(
        &answer["summary"],
        &["on the old run times 70 of 70 trips (100%) would be late, which is worse"],
    );
}

#[test]
fn padding_from_midweek_shows_its_whole_size() {
    let trips = fortnight(|_, trip| Trip {
        run_min: if trip.day < 12 { 60 } else { 74 },
        ..trip
    });
    assert_has!(compared(export(&trips)), {
        "schedule_changes": [{ "change_min": 4, "least_change_min": 0, "most_change_min": 14 }],
    });
}

#[test]
fn a_month_is_compared_with_the_month_before() {
    let trips: Vec<_> = (-20..50).map(|day| trip("R", day, 0, 0)).collect();
    assert_has!(Folder::with_export(export(&trips), &[]).json(&["compare", "--date-range", "2026-07"]), {
        "baseline": { "dates": { "from": "2026-06-01", "to": "2026-06-30" } },
    });
}

#[test]
fn a_lost_arrival_on_the_one_slow_day_is_no_change_of_timetable() {
    let mut trips = fortnight(|_, trip| trip);
    for trip in trips.iter_mut().filter(|trip| trip.day % 7 == 6) {
        (trip.run_min, trip.delay_s) = (70, trip.delay_s.filter(|_| trip.day < 7));
    }
    assert_has!(compared(export(&trips)), { "schedule_changes": [], "on_baseline_timetable": null });
}

#[test]
fn an_improvement_that_is_mostly_real_is_not_only_on_paper() {
    // Of 21 late trips, 13 really are quicker. The other 8 are 10 minutes late, and are given one more.
    let trips = fortnight(|slot, trip| {
        let delay_s = if slot == 0 || (slot, trip.day) == (1, 7) {
            600
        } else {
            0
        };
        Trip {
            run_min: 61,
            delay_s: Some(delay_s),
            ..trip
        }
    });
    // A baseline whose late trips all fall on three days keeps the day test from being sure of the rest.
    let bunched = |trip: Trip| match trip.day {
        0..5 => Trip {
            delay_s: Some(if trip.departure_min < 300 + 90 * (2 + trip.day) {
                900
            } else {
                0
            }),
            ..trip
        },
        5 | 6 => Trip {
            delay_s: Some(0),
            ..trip
        },
        _ => trip,
    };
    let answer = compared(export(&trips.into_iter().map(bunched).collect::<Vec<_>>()));
    assert_has!(answer, {
        "baseline": { "late_count": 20 }, "on_baseline_timetable": { "late_count": 8 },
        "finding": "better", "explained_by_timetable": false,
    });
    assert_says(&answer["summary"], &["partly on paper"]);
}

#[test]
fn punctual_trips_that_lose_their_arrival_are_not_a_decline() {
    let trips = fortnight(|slot, trip| Trip {
        delay_s: trip.delay_s.filter(|_| slot < 4),
        ..trip
    });
    assert_has!(compared(export(&trips)), {
        "difference_points": 45, "finding": "cannot_be_told_from_chance", "rests_on_excluded_trips": true,
    });
}

/// Arrivals alone: ten a day for a fortnight, each with the minutes late and the status that `row` gives.
fn arrivals(row: impl Fn(u32, u32) -> (u32, &'static str)) -> String {
    let mut text = String::from("trip,route,sta,ata,status\n");
    for (day, hour) in (15..29).flat_map(|day| (10..20).map(move |hour| (day, hour))) {
        let (late_min, status) = row(day, hour);
        text += &format!(
            "T{hour},R,2026-06-{day} {hour}:00,2026-06-{day} {hour}:{late_min:02},{status}\n"
        );
    }
    text
}

#[test]
fn padding_that_cannot_be_checked_and_cancellations_are_both_said() {
    let better = compared(arrivals(|day, hour| {
        (if day < 22 && hour < 15 { 20 } else { 0 }, "")
    }));
    assert_has!(better, { "finding": "better" });
    assert_says(
        &better["caveats"],
        &["change in the timetable cannot be ruled out"],
    );
    let halved = compared(arrivals(|day, hour| {
        (
            0,
            if day >= 22 && hour < 15 {
                "Cancelled"
            } else {
                ""
            },
        )
    }));
    assert_says(
        &halved["summary"],
        &[
            "35 cancelled trips, against 0",
            "50% ran on time, against 100%",
        ],
    );
}

#[test]
fn a_timetable_that_slid_explains_an_improvement() {
    let answer = Folder::ingested(&[&verdict_case("timetable-slid")]).json(&[
        "compare",
        "BAD",
        "--date-range",
        "2026-W25..2026-W26",
    ]);
    let honest = Folder::ingested(&[&verdict_case("honest")]).json(&[
        "route",
        "BAD",
        "--date-range",
        "2026-W25..2026-W26",
    ]);
    assert_has!(answer, {
        "finding": "better", "explained_by_timetable": true, "schedule_changes": [],
        "schedule_slides": [{ "departure_count": 10, "moved_min": 15 }],
        "on_baseline_timetable": { "late_count": honest["late_count"] },
    });
    assert_says(
        &answer["summary"],
        &["on paper", "moved while the buses were not"],
    );
}

#[test]
fn departures_that_move_with_their_buses_explain_nothing() {
    let trips = fortnight(|_, trip| Trip {
        departure_min: trip.departure_min + 15,
        delay_s: Some(0),
        ..trip
    });
    assert_has!(compared(export(&trips)), { "finding": "better", "schedule_slides": [], "on_baseline_timetable": null });
}

#[test]
fn trips_of_different_lengths_that_share_a_minute_are_no_padding() {
    let folder = Folder::ingested(&[&verdict_case("shared-departure")]);
    let [first, second] = ["2031-04-07..2031-04-18", "2031-04-21..2031-05-02"];
    for [dates, baseline] in [[second, first], [first, second]] {
        let answer = folder.json(&[
            "compare",
            "K",
            "--date-range",
            dates,
            "--baseline",
            baseline,
        ]);
        assert_has!(answer, { "schedule_changes": [], "schedule_slides": [], "on_baseline_timetable": null });
    }
}

#[test]
fn it_says_why_an_interval_and_a_test_disagree() {
    let compared = |late_by_day: &[i64], dates| {
        let day = |(day, &late): (i64, &i64)| {
            (0..10).map(move |slot| trip("R", day, slot, if slot < late { 20 } else { 0 }))
        };
        let trips: Vec<Trip> = (0..)
            .zip(late_by_day)
            .filter(|(_, late)| **late >= 0)
            .flat_map(day)
            .collect();
        let answer =
            Folder::with_export(export(&trips), &[]).json(&["compare", "--date-range", dates]);
        assert_has!(answer, { "finding": "cannot_be_told_from_chance" });
        answer["summary"].clone()
    };
    assert_says(
        &compared(&[0, 0, 0, -1, -1, -1, -1, 9, 9, 9], "this week"),
        &["the days vary too much, or are too few"],
    );
    assert_says(
        &compared(&[[1; 7], [2; 7]].concat(), "this week"),
        &["the days differ steadily"],
    );
    let weeks = [0, 0, 5, 8, 2, 8].map(|late| [late; 7]).concat();
    assert_says(
        &compared(&weeks, "2026-W28..2026-W30"),
        &["whole weeks vary by this much"],
    );
}
