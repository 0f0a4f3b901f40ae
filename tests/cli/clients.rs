//! The official MCP clients against the real binary.

use serde_json::{Value, json};

use crate::support::outside::{mumbai, mumbai_csv};
use crate::support::{BINARY, Folder, Run, assert_has, column, repo};

fn run(folder: &Folder, program: &str, script: &str, arguments: &[&str]) -> Value {
    let script = repo(script);
    let mut command = folder.program(
        program,
        &[&[&script, BINARY, "trips.db"], arguments].concat(),
    );
    serde_json::from_str(&Run::of(&mut command, b"").ok()).unwrap()
}

/// `calls` are pairs of a tool and its arguments.
pub fn typescript_answers(folder: &Folder, calls: &Value) -> Vec<Value> {
    let found = run(
        folder,
        "node",
        "tests/clients/client.mjs",
        &[&calls.to_string()],
    );
    found["answers"].as_array().unwrap().clone()
}

fn check_summary_drill_down_and_quality(answers: &Value) {
    assert_has!(answers[0], { "late_count": 6, "trip_count": 8, "median_delay_min": 13.5 });
    let mut late = column(&answers[1]["trips"], "trip_id");
    late.sort();
    assert_eq!(
        late,
        (71..=76)
            .map(|number| format!("TRIP_0{number}"))
            .collect::<Vec<_>>()
    );
    assert_has!(answers[2], { "rows_read": 140, "flagged_count": 4, "duplicate_count": 1 });
}

#[test]
#[ignore = "needs Python's mcp package and the outside data"]
fn python() {
    for (mode, protocol) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        let found = run(&mumbai(), "python3", "examples/client.py", &["12", mode]);
        assert_eq!(found["protocol"], protocol);
        check_summary_drill_down_and_quality(&found["answers"]);
    }
}

#[test]
#[ignore = "needs Node with tests/clients installed, and the outside data"]
fn typescript() {
    let folder = Folder::new();
    folder.write(
        "exceptions.csv",
        "trip_ids,reason,approver\nTRIP_071,flood,zone manager\n",
    );
    folder
        .run(&["ingest", &mumbai_csv(), "--exceptions", "exceptions.csv"])
        .ok();
    let answered = json!([
        ["get_route_performance", { "route_id": "12" }],
        ["list_trip_details", { "route_id": "12", "late_only": true }],
        ["get_data_quality_report", {}],
        ["describe_dataset", {}],
        ["list_trip_details", { "status": "flagged", "limit": 2 }],
        ["rank_routes", {}],
        ["break_down", { "by": "day" }],
        ["break_down", { "by": "delay" }],
        ["explain_delay", { "route_id": "12", "include_notes": true }],
        ["explain_delay", { "route_id": "4" }],
        ["challenge_verdict", { "route_id": "21" }],
        ["compare_periods", { "date_range": "2026-06-19", "baseline": "2026-06-15" }],
        ["benchmark", { "standard": "mbta" }],
        ["run_sql", { "sql": "SELECT * FROM route_summary" }],
    ]);
    let refused = json!([["benchmark", { "standard": "excess wait" }], ["rank_routes", { "date_range": "2020-01" }], ["explain_delay", { "route_id": "0" }]]);
    let [answered, refused] = [answered, refused].map(|calls| {
        run(
            &folder,
            "node",
            "tests/clients/client.mjs",
            &[&calls.to_string()],
        )
    });
    check_summary_drill_down_and_quality(&answered["answers"]);
    assert!(
        answered["answers"]
            .as_array()
            .unwrap()
            .iter()
            .all(|answer| answer["summary"].is_string() && answer["refused"].is_null())
    );
    assert_eq!(column(&refused["answers"], "refused"), ["true"; 3]);
}

#[test]
#[ignore = "needs Node with tests/clients installed"]
fn typescript_on_the_timetable() {
    let folder = Folder::ingested(&[&repo("data/trips.csv"), "--gtfs", &repo("data/gtfs")]);
    let calls = json!([
        ["describe_dataset", {}],
        ["get_service_delivered", {}],
        ["search_stops", { "name": "depot" }],
        ["find_routes", {}],
        ["get_departures", { "stop": "central depot", "date": "2026-06-15", "time": "08:00" }],
        ["find_journey", { "from_stop": "hill road", "to_stop": "airport", "date": "2026-06-15", "time": "08:00" }],
        ["get_route_shape", { "route_id": "12" }],
        ["get_transfers", { "stop": "central depot" }],
        ["get_fare", { "from_stop": "central depot", "to_stop": "airport" }],
        ["get_feed_report", {}],
    ]);
    let found = run(
        &folder,
        "node",
        "tests/clients/client.mjs",
        &[&calls.to_string()],
    );
    assert_eq!(column(&found["answers"], "refused"), ["null"; 10]);
    assert!(
        column(&found["answers"], "summary")
            .iter()
            .all(|summary| summary.len() > 20),
        "{found:#}"
    );
}
