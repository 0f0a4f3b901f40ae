//! A file sealed by a release opens in every later one. The files in `tests/formats/` are never made again.

use std::mem::discriminant;

use serde_json::Value;

use crate::support::{Folder, assert_has, case, repo};

/// Prose, and findings that a later release may correct. They must stay, with their types, but may say otherwise.
const MAY_CHANGE: &[&str] = &[
    "summary",
    "caveats",
    "explanation",
    "reason",
    "what_is_possible",
    "guidance",
    "cannot_answer",
    "differences",
    "coverage_differences",
    "late_pct_interval",
    "difference_interval",
    "gap_to_next_interval",
    "day_test_p",
    "pattern",
    "points_to",
];

/// What CHANGELOG.md says has changed since these answers were recorded. Other tests hold each to its new value.
const CHANGED: &[&str] = &[
    "order_by",
    "p10_delay_s",
    "p90_delay_s",
    "actual_p10_s",
    "actual_p90_s",
];

/// What it says is gone.
const REMOVED: [&str; 2] = ["run_time_to_meet_target_min", "advised_run_min"];

const FORMATS: [u32; 3] = [1, 2, 3];

/// With the file of that format as `trips.db`.
fn released(format: u32) -> Folder {
    let folder = Folder::new();
    let sealed = std::fs::read(repo(&format!("tests/formats/format-{format}.db"))).unwrap();
    folder.write("trips.db", sealed);
    folder
}

/// What its release printed for that file: on each line, its arguments, a tab, and its output.
fn recorded(format: u32, name: &str) -> Vec<(String, String)> {
    let path = repo(&format!("tests/formats/format-{format}-{name}.tsv"));
    let record = std::fs::read_to_string(path).unwrap();
    let lines = record.lines().map(|line| line.split_once('\t').unwrap());
    lines
        .map(|(arguments, output)| (arguments.into(), output.into()))
        .collect()
}

/// Where `now` no longer has what `then` had. It may have more fields.
fn losses(path: &str, then: &Value, now: Option<&Value>, may_change: bool) -> Vec<String> {
    match (then, now) {
        (_, None) if REMOVED.iter().any(|name| path.ends_with(name)) => Vec::new(),
        (_, None) => vec![format!("{path} is gone")],
        (Value::Object(then), Some(Value::Object(now))) => {
            let of_field = |(name, then): (&String, &Value)| {
                let may_change =
                    may_change || [MAY_CHANGE, CHANGED].concat().contains(&name.as_str());
                losses(&format!("{path}/{name}"), then, now.get(name), may_change)
            };
            then.iter().flat_map(of_field).collect()
        }
        (_, Some(now)) if may_change && discriminant(then) == discriminant(now) => Vec::new(),
        (Value::Null, Some(_)) if may_change => Vec::new(),
        (Value::Array(then), Some(Value::Array(now))) if then.len() == now.len() => {
            let of_item =
                |(place, then)| losses(&format!("{path}/{place}"), then, now.get(place), false);
            then.iter().enumerate().flat_map(of_item).collect()
        }
        (_, Some(now)) if then == now => Vec::new(),
        (_, Some(now)) => vec![format!("{path} was {then}, and is {now}")],
    }
}

fn assert_answers_stand(format: u32) {
    let folder = released(format);
    let mut lost = Vec::new();
    for (arguments, answer) in recorded(format, "answers") {
        let now = folder.json(&arguments.split(' ').collect::<Vec<_>>());
        let then = serde_json::from_str(&answer).unwrap();
        lost.extend(losses(&format!("{arguments}: "), &then, Some(&now), false));
    }
    assert!(lost.is_empty(), "{}", lost.join("\n"));
}

#[test]
fn format_1_keeps_every_field_and_figure_that_was_released() {
    assert_answers_stand(1);
}

#[test]
fn so_does_format_2() {
    assert_answers_stand(2);
}

#[test]
fn so_does_format_3() {
    assert_answers_stand(3);
}

#[test]
fn csv_keeps_its_released_columns_in_order_and_adds_only_at_the_end() {
    for format in FORMATS {
        let folder = released(format);
        for (arguments, header) in recorded(format, "headers") {
            let csv = folder.run(&arguments.split(' ').collect::<Vec<_>>()).ok();
            let then: Vec<&str> = header
                .split(',')
                .filter(|name| !REMOVED.contains(name))
                .collect();
            let now = csv.lines().next().unwrap().split(',').take(then.len());
            assert_eq!(
                now.collect::<Vec<_>>(),
                then,
                "format {format}: {arguments}"
            );
        }
    }
}

#[test]
fn format_1_verifies_and_gives_its_figures() {
    let folder = released(1);
    let sealed = folder.read("trips.db");
    folder
        .run(&[
            "verify",
            "--expect",
            "8e727a705fef90dd3a88c1459378f333f0bd46d2bda2c8e3e88d001d705ff198",
        ])
        .ok();
    assert_has!(folder.json(&["route", "12"]), { "trip_count": 8, "late_count": 6, "median_delay_min": 13.5, "adjusted": { "trip_count": 6 } });
    assert_has!(folder.json(&["quality"]), { "rows_read": 135, "flagged_count": 4, "duplicate_count": 1 });
    assert_has!(folder.json(&["trips", "--trip-id", "t-001"]), { "total": 1 });
    assert_has!(folder.json(&["explain", "12"])["notes"], { "matching_count": 1 });
    assert_has!(folder.json(&["delivered"]), { "timetabled_count": 137, "absent_count": 3 });
    assert_has!(folder.json(&["stops", "depot"])["stops"][0], { "stop_name": "Central Depot" });

    folder
        .run(&["ingest", "trips.db", &case("midnight"), "--db", "next.db"])
        .ok();
    assert_has!(folder.json(&["route", "12", "--db", "next.db"]), { "trip_count": 9 });
    assert!(folder.read("trips.db") == sealed);
}

#[test]
fn format_2_verifies_and_can_be_built_on() {
    let folder = released(2);
    let sealed = folder.read("trips.db");
    let seal = "0ed941857b9a4281a2def2f897db3c119a99dc60064d023af1bac45b986c4fb3";
    folder.run(&["verify", "--expect", seal]).ok();
    folder
        .run(&["ingest", "trips.db", &case("midnight"), "--db", "next.db"])
        .ok();
    assert_has!(folder.json(&["witness", "--db", "next.db"]), { "contradicted_count": 3 });
    assert_has!(folder.json(&["along", "--db", "next.db"]), { "measured_count": 888 });
    assert!(folder.read("trips.db") == sealed);
}

#[test]
fn format_3_verifies_against_its_sources_and_can_be_built_on() {
    let folder = released(3);
    let seal = "3296f395489cf72cd43750769370d69d9258d7c04008f4e2bae54ab218421b80";
    let mut sources = vec![repo("data/trips.csv"), repo("data/gtfs")];
    let others = std::fs::read_dir(repo("tests/formats/format-3-sources")).unwrap();
    sources.extend(others.map(|entry| entry.unwrap().path().display().to_string()));
    let verify = ["verify", "--expect", seal, "--source"].into_iter();
    folder
        .run(&Vec::from_iter(
            verify.chain(sources.iter().map(String::as_str)),
        ))
        .ok();
    folder.run(&["ingest", "trips.db", "--db", "next.db"]).ok();
    // 540 km at 42.50, less three trips at 500, three steps at 100 and a fine of 500, less 2,095 that is held.
    let jade = folder.json(&["statement", "Jade", "--db", "next.db"]);
    assert_has!(jade, { "total_payable": "18555.00" });
}

#[test]
fn a_new_file_lists_the_released_migrations_as_format_3_does() {
    let query = "SELECT group_concat(version || name || applied_on || checksum) FROM refinery_schema_history";
    let now: String = Folder::sample().select(query);
    assert!(
        now.starts_with(&released(3).select::<String>(query)),
        "{now}"
    );
}
