//! Visits that the program sums in one pass give what the SQL gives from the rows.

use serde_json::{Value, json};

use crate::one_truth::replies;
use crate::support::mcp::call;
use crate::support::{Folder, line, words};

/// Loops, branches, ties, breaks in service, and every status that a visit can have.
fn messy_stops(seed: u64) -> Folder {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut rows = Vec::new();
    for (route, day) in [("R1", 0), ("R1", 1), ("R1", 7), ("R2", 1), ("R2", 2)] {
        let mut start_min = 360;
        for _ in 0..14 {
            start_min += random.choice([1, 5, 5, 10, 10, 90, 91, 200]).unwrap();
            let stops = random
                .choice(["ABCDE", "ABCDE", "EDCBA", "ABC", "ABXDE", "ABCBA"])
                .unwrap();
            let delay_s = |_| match random.u8(..30) {
                0..3 => None,
                3 => Some(90_000),
                4..12 => random.choice([-61, -60, 0, 300, 301]),
                _ => Some(random.i64(-200..700)),
            };
            let delays_s: Vec<_> = stops.chars().map(delay_s).collect();
            for row in line::calls(route, day, start_min, stops, &delays_s) {
                let mut cells: Vec<String> = row.trim_end().split(',').map(Into::into).collect();
                match random.u8(..24) {
                    0 => cells[9] = "Skipped".into(),
                    1 => cells[4].clear(),
                    2 => cells[7].clear(),
                    3 => cells[8].clear(),
                    4 => rows.push(row.clone()),
                    5..16 => cells[8] = cells[8].replace("0Z", "9Z"),
                    _ => {}
                }
                rows.push(cells.join(",") + "\n");
            }
        }
    }
    line::sealed(&rows)
}

/// Against a timetable, with some trips cancelled and a few left out.
fn thinned_service(seed: u64) -> Folder {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut rows = Vec::new();
    let mut left_out = Vec::new();
    let mut start_min = 360;
    for _ in 0..50 {
        start_min += random.choice([3, 5, 5, 10, 10, 10, 20, 100]).unwrap();
        let stops = random.choice(["ABCDE", "ABCDE", "EDCBA", "ABCBA"]).unwrap();
        let is_cancelled = random.u8(..4) == 0;
        let delays_s = [(); 5].map(|()| (!is_cancelled).then(|| random.i64(-200..900)));
        rows.extend(line::calls("R1", 0, start_min, stops, &delays_s));
        left_out.extend((random.u8(..10) == 0).then(|| format!("R1-{start_min}")));
    }
    let left_out = Vec::from_iter(left_out.iter().map(String::as_str));
    let folder = line::with_timetable(&line::cancelling(&rows), &left_out);
    folder.run(&words("ingest trips.csv --gtfs gtfs")).ok();
    folder
}

fn assert_both_ways_agree(sealed: impl Fn(u64) -> Folder) {
    let mut calls = Vec::new();
    for mut arguments in [
        json!({}),
        json!({ "stop": "B" }),
        json!({ "stop": "E" }),
        json!({ "time_of_day": "08:00-15:00" }),
        json!({ "without": "date=2026-06-16" }),
    ] {
        calls.push(("get_stop_performance", arguments.clone()));
        arguments["route_id"] = json!("R1");
        calls.push(("get_stop_performance", arguments.clone()));
        calls.push(("get_headways", arguments));
    }
    calls.push(("explain_delay", json!({ "route_id": "R1" })));
    let calls: Vec<Value> = (1..)
        .zip(calls)
        .map(|(id, (tool, arguments))| call(id, tool, arguments))
        .collect();
    for seed in 0..4 {
        let folder = sealed(seed);
        let (summed, _) = replies(&folder, &calls, "0");
        let (from_rows, _) = replies(&folder, &calls, "1000000");
        for ((call, summed), plain) in calls.iter().zip(&summed).zip(&from_rows) {
            assert_eq!(summed, plain, "seed {seed}: {call}");
        }
        let is_answered = |reply: &&Value| reply["result"]["structuredContent"]["stops"].is_array();
        assert!(
            from_rows.iter().filter(is_answered).count() > 10,
            "seed {seed}"
        );
    }
}

#[test]
fn on_faulty_visits() {
    assert_both_ways_agree(messy_stops);
}

#[test]
#[ignore = "slow without optimisation"]
fn on_cancelled_and_absent_trips() {
    assert_both_ways_agree(thinned_service);
}
