//! Ranking, breaking down, explaining and challenging, on inputs whose answers are known by construction.

use crate::support::export::{Trip, day_of, export, trip};
use crate::support::{Folder, assert_has, assert_says, column};

fn sealed(trips: &[Trip]) -> Folder {
    Folder::with_export(export(trips), &[])
}

fn on_bus(bus: &str, trips: Vec<Trip>) -> Vec<Trip> {
    trips
        .into_iter()
        .map(|trip| Trip {
            vehicle: bus.into(),
            ..trip
        })
        .collect()
}

#[test]
fn equal_routes_share_a_rank_and_punctual_ones_have_none() {
    let routes = [
        ("A", [20, 1, 1, 1, 1]),
        ("B", [20, 20, 2, 2, 2]),
        ("C", [30, 30, 2, 2, 2]),
        ("D", [20, 20, 3, 3, 3]),
        ("E", [9; 5]),
    ];
    let folder = sealed(
        &routes
            .map(|(route, delays)| day_of(route, 0, &delays))
            .concat(),
    );
    let ranking = folder.json(&["rank"]);
    assert_eq!(column(&ranking["ranked"], "route_id"), ["D", "B", "C", "A"]);
    assert_eq!(column(&ranking["ranked"], "rank"), ["1", "2", "2", "4"]);
    assert_has!(ranking, { "unranked": [{ "route_id": "E", "reason": "no_late_trips" }], "network": { "late_count": 7, "trip_count": 25 } });
    assert_eq!(
        column(&folder.json(&["rank", "--top", "2"])["ranked"], "route_id"),
        ["D", "B", "C"]
    );
}

#[test]
fn a_clear_gap_is_not_a_close_call() {
    let week = |route, delays: &[i64]| {
        (0..5)
            .flat_map(|day| day_of(route, day, delays))
            .collect::<Vec<_>>()
    };
    let folder = sealed(
        &[
            week("A", &[20, 20, 20, 20, 0]),
            week("B", &[20, 0, 0, 0, 0, 0]),
            week("C", &[20, 0, 0, 0, 0, 0, 0]),
        ]
        .concat(),
    );
    assert_eq!(
        column(&folder.json(&["rank"])["ranked"], "close_call_with_next"),
        ["false", "true", "false"]
    );
}

#[test]
fn a_flooded_day_is_told_from_a_route_that_is_a_little_late_every_day() {
    let week = |day: i64| {
        let flood = if day == 2 {
            [45, 50, 38, 61, 44, 52, 47, 40]
        } else {
            [1, 0, 3, -2, 2, 4, 1, if day == 4 { 11 } else { 2 }]
        };
        [
            day_of("FLOOD", day, &flood),
            day_of("DRAG", day, &[11, 6, 7, 12, 8, 5, 9, 7]),
        ]
        .concat()
    };
    let folder = sealed(&(0..5).flat_map(week).collect::<Vec<_>>());
    let (flood, drag) = (
        folder.json(&["challenge", "FLOOD"]),
        folder.json(&["challenge", "DRAG"]),
    );
    assert_has!(flood, { "verdict": "missed_target", "shape": "one_bad_day", "late_days": 1, "trips_to_change_verdict": 1 });
    assert_has!(flood["without_each_day"][0], { "service_date": "2026-06-17", "late_count": 1, "trip_count": 32, "verdict": "met_target" });
    assert_says(&flood["summary"], &["one bad day: without 2026-06-17"]);
    assert_has!(drag, { "verdict": "missed_target", "shape": "several_bad_days", "beyond_chance": false, "late_days": 5, "holds_for_thresholds": { "from_s": 0, "to_s": 660 } });
    assert_has!(folder.json(&["explain", "FLOOD"]), { "unusual_count": 9 });
    assert_has!(folder.json(&["explain", "DRAG"]), { "unusual_count": 0 });
}

/// Ten days on which `bus` runs six hours of `route`, and is late on `late` of them.
fn duty(bus: &str, route: &str, late: i64) -> Vec<Trip> {
    let one = |day, slot| Trip {
        id: format!("{bus}-{route}-{slot}"),
        ..trip(
            route,
            day,
            slot,
            if (day + slot) % 6 < late { 20 } else { 0 },
        )
    };
    on_bus(
        bus,
        (0..10)
            .flat_map(|day| (0..6).map(move |slot| one(day, slot)))
            .collect(),
    )
}

#[test]
fn bus_or_route_follows_the_evidence() {
    for (elsewhere, others, expected) in [
        (Some(0), None, "route"),
        (None, Some(6), "route"),
        (None, Some(0), "bus"),
        (Some(6), Some(0), "bus"),
        (None, Some(3), "both"),
        (Some(0), Some(0), "bus_on_this_route"),
        (None, None, "cannot_be_told"),
        (Some(6), None, "cannot_be_told"),
    ] {
        let elsewhere = elsewhere
            .map(|late| duty("X", "S", late))
            .unwrap_or_default();
        let others = others.map(|late| duty("Y", "R", late)).unwrap_or_default();
        let answer =
            sealed(&[duty("X", "R", 6), elsewhere, others].concat()).json(&["explain", "R"]);
        assert_has!(answer["bus_or_route"], { "points_to": expected, "vehicle_plate": "X" });
    }
}

#[test]
fn groups_and_filters() {
    let early = Trip {
        left_late_s: -61,
        ..trip("R", 16, 12, 8)
    };
    let folder = sealed(
        &[
            day_of("R", 0, &[0, 20]),
            on_bus("Z", day_of("R", 5, &[15])),
            vec![early],
        ]
        .concat(),
    );
    let keys = |by: &str| column(&folder.json(&["breakdown", by])["groups"], "key");
    assert_eq!(keys("week"), ["2026-W25", "2026-W27"]);
    assert_eq!(keys("month"), ["2026-06", "2026-07"]);
    assert_eq!(keys("weekday"), ["Monday", "Wednesday", "Saturday"]);
    assert_eq!(keys("hour"), ["05:00", "06:00", "23:00"]);
    assert_eq!(keys("device"), ["D-BUS-R", "D-Z"]);
    assert_has!(folder.json(&["breakdown", "vehicle", "R"])["groups"][0], {
        "key": "BUS-R", "trip_count": 3, "near_miss_count": 1, "early_departure_count": 1, "seats_on_late_trips": 20, "load_pct": 50,
    });
    for (flag, value, trips) in [
        ("--weekday", "weekend", 1),
        ("--weekday", "sat-mon", 3),
        ("--time-of-day", "22:00-06:00", 3),
        ("--time-of-day", "morning", 1),
        ("--vehicle", "busr", 3),
    ] {
        let answer = folder.json(&["route", "R", flag, value]);
        assert_has!(answer, { "trip_count": trips });
        assert_says(&answer["caveats"], &["not the whole service"]);
    }
    assert_has!(folder.json(&["trips", "--vehicle", "Q"]), { "refused": true, "candidates": ["Z", "BUS-R"] });
}

#[test]
fn the_histogram_says_whether_the_threshold_is_in_a_gap() {
    let gap = |delays: &[i64]| sealed(&day_of("R", 0, delays)).json(&["breakdown", "delay"]);
    let answer = gap(&[7, 7, 12]);
    assert_has!(answer["threshold_gap"], { "in_gap": true, "largest_not_late_min": 7, "smallest_late_min": 12 });
    assert_eq!(
        column(&answer["histogram"], "trip_count"),
        ["2", "0", "0", "0", "0", "1"]
    );
    assert_has!(gap(&[2, 10, 10])["threshold_gap"], { "in_gap": false });
}

#[test]
fn standards_are_executed_as_declared_or_refused() {
    let trips = [
        day_of("R", 0, &[14, 15, -30, 2]),
        vec![Trip {
            left_late_s: 181,
            ..trip("R", 1, 0, 5)
        }],
    ]
    .concat();
    let folder = sealed(&trips);
    let dot = folder.json(&["benchmark", "15-minute arrival standard"]);
    assert_has!(dot, { "grade": "PROXY", "on_time_count": 4, "measured_count": 5, "meets_target": null, "standard": { "graded_by": "model-labelled" } });
    assert_says(
        &dot["summary"],
        &["cancellations are unknown", "publishes no target"],
    );
    assert_has!(folder.json(&["benchmark", "mbta"]), { "grade": "PROXY", "on_time_count": 7, "measured_count": 10 });
    for (name, grade) in [
        ("uk-bus", "RANK-ONLY"),
        ("excess wait", "CONTEXT"),
        ("mta", "BLOCKED"),
    ] {
        let refusal = folder.json(&["benchmark", name]);
        assert_has!(refusal, { "refused": true, "grade": grade });
        assert!(refusal.get("on_time_pct").is_none());
    }
    assert_has!(folder.json(&["benchmark", "1 early 4 late"]), { "refused": true, "candidates": ["swiftly", "transitclock"] });

    folder.write(
        "own.toml",
        "[[standard]]\nid = 'contract'\nname = 'depot contract'\nmeasure = 'punctuality'\npoints = 'ends'\ntarget_pct = 40\n\
         arrival = { earliest_s = 0, latest_s = 300 }\ncancellations = 'left_out'\nsource = 'clause 4'\ngraded_by = 'the depot'",
    );
    assert_has!(folder.json(&["benchmark", "contract", "--standards", "own.toml"]), { "grade": "DIRECT", "on_time_count": 2, "meets_target": true });
}

#[test]
fn the_bus_to_blame_need_not_have_the_most_late_trips_but_needs_more_than_a_few() {
    let points_to = |spare_trips: usize| {
        let spare = duty("SPARE", "R", 6)
            .into_iter()
            .step_by(7)
            .take(spare_trips)
            .collect();
        let folder = Folder::with_export(
            export(&[duty("MAIN", "R", 1), spare].concat()),
            &["--min-trips", "1"],
        );
        folder.json(&["explain", "R"])["bus_or_route"].take()
    };
    assert_has!(points_to(9), { "points_to": "bus", "vehicle_plate": "SPARE", "other_buses_here": { "late_count": 10 } });
    assert_has!(points_to(2), { "points_to": "nothing_to_explain" });
}

#[test]
fn the_worst_come_first_when_asked_for() {
    let trips = [
        on_bus("A", day_of("R", 0, &[11, 12, 13, 0, 0, 0, 0, 0, 0, 0])),
        on_bus("B", day_of("R", 1, &[40, 14, 0, 0, 0])),
        on_bus("C", day_of("R", 2, &[30])),
    ];
    let folder = sealed(&trips.concat());
    let buses = folder.json(&["breakdown", "vehicle", "--worst-first"]);
    assert_eq!(column(&buses["groups"], "key"), ["B", "A", "C"]);
    assert_says(
        &buses["summary"],
        &[
            "A had the most late trips, 3 of 10",
            "highest late share was B, with 2 of 5",
        ],
    );

    let first = folder.json(&["trips", "--worst-first", "--limit", "2"]);
    assert_eq!(column(&first["trips"], "arrival_delay_s"), ["2400", "1800"]);
    let cursor = first["next_cursor"].as_str().unwrap();
    let second = folder.json(&["trips", "--worst-first", "--limit", "2", "--cursor", cursor]);
    assert_eq!(column(&second["trips"], "arrival_delay_s"), ["840", "780"]);
}

#[test]
fn a_trip_that_is_in_no_figure_is_never_said_not_to_be_late() {
    let mut trips = day_of("R", 0, &[20, 0, 0]);
    trips[2].delay_s = None;
    trips.push(Trip {
        id: "R-9".into(),
        ..trips[0].clone()
    });
    let folder = sealed(&trips);
    let summary = |trip_id| folder.json(&["trips", "--trip-id", trip_id])["summary"].clone();
    assert_says(
        &summary("R-0"),
        &["(R, 2026-06-15)", "20 min, so it was late"],
    );
    assert_says(&summary("R-1"), &["was not late"]);
    assert_says(
        &summary("R-2"),
        &["missing_timestamp", "whether it was late is not known"],
    );
    assert_says(&summary("R-9"), &["repeats", "R-0"]);
    assert_says(
        &folder.json(&["trips", "--status", "flagged"])["summary"],
        &["only measured trips are judged"],
    );
    assert_has!(folder.json(&["trips", "--status", "cancelled"]), { "refused": true });
}

#[test]
fn a_row_and_its_duplicate_do_not_put_a_bus_in_two_places() {
    let mut trips = [
        day_of("R", 0, &[20; 5]),
        on_bus("BUS-R", day_of("S", 1, &[0; 5])),
    ]
    .concat();
    trips.push(trips[0].clone());
    assert!(
        !sealed(&trips)
            .json(&["explain", "R"])
            .to_string()
            .contains("two places")
    );
    trips.push(Trip {
        vehicle: "BUS-R".into(),
        ..trip("S", 0, 0, 0)
    });
    assert_says(
        &sealed(&trips).json(&["explain", "R"])["caveats"],
        &["in 1 pair in the file", "two places"],
    );
}

#[test]
fn a_standard_is_not_met_where_flagged_trips_could_tip_it() {
    let standard = "[[standard]]\nid = 'own'\nname = 'contract'\nmeasure = 'punctuality'\npoints = 'ends'\ntarget_pct = 90\n\
                    arrival = { latest_s = 300 }\ncancellations = 'left_out'\nsource = 'clause 4'\ngraded_by = 'the depot'";
    for (late, unobserved, meets) in [
        (0, 1, Some(true)),
        (0, 2, None),
        (1, 1, None),
        (2, 1, Some(false)),
    ] {
        let delay_s =
            |slot| (slot >= unobserved).then_some(if slot < unobserved + late { 1200 } else { 0 });
        let folder = sealed(
            &(0..10)
                .map(|slot| Trip {
                    delay_s: delay_s(slot),
                    ..trip("R", 0, slot, 0)
                })
                .collect::<Vec<_>>(),
        );
        folder.write("own.toml", standard);
        let answer = folder.json(&["benchmark", "own", "--standards", "own.toml"]);
        assert_has!(answer, { "meets_target": meets });
        assert_eq!(
            answer["summary"].to_string().contains("undetermined"),
            meets.is_none()
        );
    }
}
