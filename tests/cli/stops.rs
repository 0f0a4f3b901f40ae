//! Segments, waits and standards at stops, on lines whose truth is known.

use fastrand::Rng;
use serde_json::{Value, json};
use tripseal::SealedFile;

use crate::support::line::{self, calls, measured, sample, sealed};
use crate::support::simulated::rate;
use crate::support::{assert_has, assert_says, column, words};

#[test]
fn the_slow_segment_and_the_bunching_that_were_planted_are_found() {
    let folder = sample();
    let line = folder.json(&words("along 12"));
    let slow: Vec<&Value> = line["segments"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|segment| segment["is_slow"] == true)
        .collect();
    assert_has!(json!(slow), [{ "direction": "0", "from_stop_name": "Market", "to_stop_name": "Bridge", "scheduled_median_s": 300 }]);
    assert_says(
        folder.json(&words("explain 12"))["summary"]
            .as_str()
            .unwrap(),
        &["lose their time between \"Market\" and \"Bridge\""],
    );
    assert_has!(folder.json(&words("headways 7"))["bunching_begins"], [{ "direction": "0", "stop_name": "College" }]);
    assert_has!(folder.json(&words("headways 7 --direction 1")), { "bunched_count": 0, "bunching_begins": [] });
    assert_says(
        &folder.json(&words("headways 12"))["summary"],
        &["riders go by the timetable"],
    );
    assert_has!(folder.json(&words("along 12 --timepoints-only --direction 0"))["segments"], [{}, { "from_stop_name": "Market", "to_stop_name": "College", "is_slow": true }, {}, {}]);
    assert_has!(folder.json(&words("along --stop bridge")), { "routes": [{ "route_id": "R-12" }, { "route_id": "R-07" }] });
    folder
        .run(&words("along 12 --stop ll"))
        .fails(3, &["more than one stop", "Hill Road", "College"]);
    folder.run(&["report"]).ok();
    assert_says(
        &String::from_utf8(folder.read("report.html")).unwrap(),
        &[
            "Delay along the line",
            "Its worst day",
            "<polyline class=\"bold\"",
        ],
    );
}

#[test]
fn loops_branches_and_short_workings_keep_their_own_stops_and_segments() {
    let folder = sealed(
        &[
            calls("L", 0, 480, "ABCA", &measured(&[0, 10, 20, 400])),
            calls("Y", 0, 480, "ABCDE", &measured(&[0; 5])),
            calls("Y", 0, 490, "ABCXZ", &measured(&[0, 0, 0, 120, 120])),
            calls("Y", 0, 500, "CDE", &measured(&[0; 3])),
            calls("Y", 0, 510, "CDE", &measured(&[0; 3])),
        ]
        .concat(),
    );
    assert_has!(folder.json(&words("along L"))["stops"], [
        { "stop_id": "A", "call_no": 1, "median_delay_s": 0 }, {}, {}, { "stop_id": "A", "call_no": 2, "median_delay_s": 400 },
    ]);
    let line = folder.json(&words("along Y"));
    assert_eq!(column(&line["stops"], "stop_id").concat(), "ABCDEXZ");
    assert_eq!(column(&line["segments"], "from_stop_id").concat(), "ABCDCX");
    assert_eq!(
        column(&line["segments"], "actual_median_s"),
        ["300.0", "300.0", "300.0", "300.0", "420.0", "300.0"]
    );
    assert_has!(line, { "dwell_median_s": null, "positions": [{ "measured_count": 4 }, { "measured_count": 8 }, { "measured_count": 4 }] });
}

/// Buses due every ten minutes, with these delays all along the line.
fn every_ten_minutes(day: i64, start_min: i64, delays_min: &[Option<i64>]) -> Vec<String> {
    let trip = |(slot, delay_min): (i64, &Option<i64>)| {
        calls(
            "R",
            day,
            start_min + 10 * slot,
            "ABC",
            &[delay_min.map(|minutes| 60 * minutes); 3],
        )
    };
    (0..).zip(delays_min).flat_map(trip).collect()
}

#[test]
fn a_wait_is_the_squared_gaps_over_twice_the_gaps_within_each_spell_of_service() {
    let uneven = measured(&[0, 8, 0]);
    let folder = sealed(
        &[
            every_ten_minutes(0, 480, &uneven),
            every_ten_minutes(0, 1020, &uneven),
            every_ten_minutes(1, 480, &uneven),
        ]
        .concat(),
    );
    assert_has!(folder.json(&words("headways R --stop B")), {
        "due_count": 9, "gap_count": 6, "scheduled_wait_s": 300, "actual_wait_s": 492, "excess_wait_s": 192, "bunched_count": 3, "regular_pct": 0,
    });
    assert_has!(folder.json(&words("headways R --stop B --time-of-day morning --without date=2026-06-16")), { "due_count": 3, "official": { "due_count": 6 } });
    assert_has!(folder.json(&words("benchmark tfl")), { "grade": "DIRECT", "excess_wait_s": 192, "on_time_count": null });

    // The second bus is overtaken by the third: gaps of 20, 5 and 5 minutes.
    let overtaken = sealed(&every_ten_minutes(0, 480, &measured(&[0, 15, 0, 0])));
    assert_has!(overtaken.json(&words("headways R --stop A")), { "actual_wait_s": 450, "long_gap_count": 1 });
}

#[test]
fn a_cancelled_bus_is_a_real_gap_and_an_unmeasured_one_is_not_sure_to_be() {
    let rows = every_ten_minutes(0, 480, &[Some(0), Some(0), None, Some(0), Some(0)]);
    // Gaps of 10, 20 and 10 minutes.
    assert_has!(sealed(&rows).json(&words("headways R --stop B")), { "actual_wait_s": 450, "sure_wait_s": 300, "unsure_gap_count": 1, "long_gap_count": 0 });
    let cancelled = line::cancelling(&rows);
    assert_has!(sealed(&cancelled).json(&words("headways R --stop B")), { "actual_wait_s": 450, "sure_wait_s": 450, "cancelled_count": 1, "long_gap_count": 1 });
    let thin = sealed(&every_ten_minutes(
        0,
        480,
        &[Some(0), None, None, Some(0), Some(0)],
    ));
    assert_has!(thin.json(&words("headways R --stop B")), { "refused": true, "due_count": 5, "seen_count": 3 });
}

#[test]
fn a_cancelled_first_or_last_bus_leaves_a_gap_like_any_other() {
    let mut rows = every_ten_minutes(0, 480, &[None, Some(0), Some(0), Some(0), None, None]);
    rows.extend(calls("Z", 0, 480, "ABC", &[None; 3]));
    rows.extend(calls("Z", 0, 490, "ABC", &[None; 3]));
    let folder = sealed(&line::cancelling(&rows));
    // Gaps of 20, 10, 10 and 30 minutes: (400 + 100 + 100 + 900) / 140.
    assert_has!(folder.json(&words("headways R --stop B")), { "actual_wait_s": 642.9, "gap_count": 4, "long_gap_count": 2, "cancelled_count": 3 });
    for command in ["headways Z", "along Z"] {
        folder.run(&words(command)).fails(3, &["cancelled"]);
    }
}

#[test]
fn cancelling_the_last_bus_cannot_shorten_the_excess_wait() {
    let bus = |start_min, delay_s| calls("R", 0, start_min, "AB", &[delay_s; 2]);
    let rows = [
        bus(480, Some(0)),
        bus(560, Some(0)),
        bus(565, Some(0)),
        bus(570, None),
    ];
    // The mean gap is 30 minutes. Due: 80, 5, 5 and 30, a wait of 7350 / 240. As run: 80, 5 and 35, 7650 / 240.
    assert_has!(sealed(&line::cancelling(&rows.concat())).json(&words("headways R")), { "scheduled_wait_s": 1837.5, "excess_wait_s": 75 });
}

#[test]
fn nobody_waits_at_a_last_stop_that_was_skipped() {
    let mut rows = every_ten_minutes(0, 480, &measured(&[0, 0]));
    rows.extend(calls("R", 0, 500, "ABC", &[Some(0), Some(0), None]));
    let skipping = Vec::from_iter(rows.iter().map(|row| row.replace(",,,\n", ",,,Skipped\n")));
    let waits = sealed(&skipping).json(&words("headways R"));
    assert_eq!(column(&waits["stops"], "stop_id"), ["A", "B"]);
}

#[test]
fn a_timetabled_bus_that_the_export_lacks_is_an_unmeasured_one() {
    let due = every_ten_minutes(0, 480, &measured(&[0; 8]));
    let waits = |left_out: &[&str]| {
        let folder = line::with_timetable(&due, left_out);
        folder.run(&words("ingest trips.csv --gtfs gtfs")).ok();
        folder.json(&words("headways R --stop B"))
    };
    // Of 7 due from the first that it has, one is missing: gaps of 10, 20, 10, 10 and 10 minutes.
    assert_has!(waits(&["R-480", "R-510"]), {
        "due_count": 7, "seen_count": 6, "scheduled_wait_s": 300, "actual_wait_s": 400, "sure_wait_s": 300, "unsure_gap_count": 1,
    });
    assert_has!(waits(&["R-500", "R-510"]), { "refused": true, "due_count": 8, "seen_count": 6 });
}

#[test]
fn standards_are_scored_by_their_own_windows_and_never_on_one_station() {
    let trip = |slot: i64| {
        calls(
            "R",
            0,
            480 + 10 * slot,
            "ABCD",
            &measured(&[-30, 360, 200, -100]),
        )
    };
    let folder = sealed(&(0..5).flat_map(trip).collect::<Vec<_>>());
    for (standard, measured, on_time) in [
        ("uk-bus", 20, 15),
        ("mbta-bus", 20, 15),
        ("sbb", 15, 5),
        ("swiftly", 15, 10),
        ("transitclock", 20, 10),
        ("us-dot", 5, 5),
    ] {
        assert_has!(folder.json(&["benchmark", standard]), { "measured_count": measured, "on_time_count": on_time });
    }
    let station = sealed(
        &(0..6)
            .flat_map(|slot| calls("R", 0, 480 + 10 * slot, "B", &[Some(0)]))
            .collect::<Vec<_>>(),
    );
    assert_has!(station.json(&["benchmark", "uk-bus"]), { "refused": true, "grade": "RANK-ONLY" });
    assert_says(
        &station.json(&["along"])["caveats"],
        &["only one or two stops"],
    );
}

const RUNS: usize = 60;

/// Each run is a route of six stops, with ten buses on each of five days. `lost_s` is what a bus loses before a stop,
/// from the stop's place, the bus's and a number from 0 to 1 for that stretch on that day.
fn simulated(
    seed: u64,
    tool: &str,
    lost_s: impl Fn(&mut Rng, usize, i64, f64) -> i64,
) -> Vec<Value> {
    let mut random = Rng::with_seed(seed);
    let mut rows = Vec::new();
    for (run, day) in (0..RUNS).flat_map(|run| (0..5).map(move |day| (run, day))) {
        let traffic: [f64; 6] = std::array::from_fn(|_| random.f64());
        for slot in 0..10 {
            let mut delay_s = 0;
            let delays: [Option<i64>; 6] = std::array::from_fn(|place| {
                delay_s += lost_s(&mut random, place, slot, traffic[place]);
                Some(delay_s)
            });
            rows.extend(calls(
                &format!("N{run}"),
                day,
                480 + 8 * slot,
                "ABCDEF",
                &delays,
            ));
        }
    }
    let folder = sealed(&rows);
    let file = SealedFile::open(folder.path("trips.db")).unwrap();
    (0..RUNS)
        .map(|run| {
            file.ask(tool, json!({ "route_id": format!("N{run}") }))
                .unwrap()
        })
        .collect()
}

#[test]
fn a_slow_segment_is_seldom_named_by_chance_and_nearly_always_when_it_is_there() {
    let usual = |random: &mut Rng, traffic: f64| random.i64(-60..60) + (140.0 * traffic) as i64;
    let slow = |answer: &Value| {
        column(&answer["segments"], "is_slow")
            .iter()
            .position(|is_slow| is_slow == "true")
    };
    let alike = simulated(1, "get_stop_performance", |random, _, _, traffic| {
        usual(random, traffic)
    });
    assert!(
        rate(
            "every segment loses 70 s, and one is called slow",
            &alike,
            |answer| slow(answer).is_some()
        ) <= 5.0
    );
    let planted = simulated(2, "get_stop_performance", |random, place, _, traffic| {
        usual(random, traffic) + if place == 3 { 120 } else { 0 }
    });
    assert!(
        rate(
            "one loses two minutes more, and is named",
            &planted,
            |answer| slow(answer) == Some(2)
        ) >= 85.0
    );
}

#[test]
fn bunching_is_not_seen_in_ordinary_jitter_and_is_placed_when_it_is_there() {
    let begins = |answer: &Value| column(&answer["bunching_begins"], "stop_id");
    let jitter = simulated(3, "get_headways", |random, _, _, _| random.i64(-90..90));
    assert!(
        rate(
            "buses gain or lose up to 90 s a stop, and bunching is placed",
            &jitter,
            |answer| !begins(answer).is_empty()
        ) <= 5.0
    );
    let held = simulated(4, "get_headways", |random, place, slot, _| {
        random.i64(-40..40) + if place == 2 && slot % 3 == 0 { 440 } else { 0 }
    });
    assert!(
        rate(
            "one bus in three is held up before the third stop, which is named",
            &held,
            |answer| begins(answer) == ["C"]
        ) >= 85.0
    );
}

/// Each route runs every ten minutes, five apart. Route 7 is four minutes late, so the gaps are 1 and 9.
#[test]
fn a_rider_who_takes_any_bus_waits_for_the_next_of_every_route() {
    let trip = |n: i64| match n % 2 {
        0 => calls("7", 0, 480 + 5 * n, "ABC", &measured(&[240; 3])),
        _ => calls("8", 0, 480 + 5 * n, "DBE", &measured(&[0; 3])),
    };
    let mut rows = Vec::from_iter((0..11).flat_map(trip));
    rows.extend(calls("9", 0, 502, "FB", &measured(&[0; 2])));
    let folder = sealed(&rows);
    let waits = folder.json(&words("headways --stop B"));
    assert_has!(waits, {
        "route_id": null, "due_count": 11, "scheduled_wait_s": 150, "actual_wait_s": 246,
        "stops": [{ "stop_id": "B", "direction": "any" }],
    });
    assert_says(
        &waits["summary"],
        &["Any bus at stop B had a mean wait of 4.1 min"],
    );
    assert_has!(folder.json(&words("headways 7 --stop B")), { "actual_wait_s": 300 });
    assert_has!(folder.json(&words("headways --stop C")), { "refused": true });
    folder.run(&["headways"]).fails(2, &["a stop"]);

    let folder = line::with_timetable(&rows, &["8-505"]);
    folder.run(&words("ingest trips.csv --gtfs gtfs")).ok();
    assert_has!(folder.json(&words("headways --stop B")), { "due_count": 11, "seen_count": 10, "unsure_gap_count": 1 });
    assert_has!(folder.json(&words("headways --stop B --without route=8")), { "due_count": 6, "scheduled_wait_s": 300 });
}
