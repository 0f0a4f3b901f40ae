//! What hosts are reported to send, and how much they must hold.

use serde_json::{Value, json};

use crate::support::mcp::{Client, call, initialize, request};
use crate::support::{Folder, Run, assert_has, assert_says, column, repo};

#[test]
fn a_home_that_no_shell_expanded_and_an_unset_setting_are_understood() {
    let (home, elsewhere) = (Folder::sample(), Folder::new());
    let greeting = request(0, "initialize", initialize("2025-11-25"));
    let question = call(1, "get_route_performance", json!({ "route_id": "12" }));
    for flags in [
        ["--db=~/trips.db", "--standards=null"],
        ["--db=${HOME}/trips.db", "--exports=null"],
        ["--picked-file=${HOME}/trips.db", "--picked-folder=null"],
    ] {
        let mut serve = elsewhere.command(&["serve", flags[0], flags[1]]);
        serve
            .env("HOME", home.root())
            .env("USERPROFILE", home.root());
        let replies = Run::of(&mut serve, format!("{greeting}\n{question}\n").as_bytes());
        assert_says(&replies.ok(), &["\"late_count\":6"]);
    }
    assert_says(
        &Client::start(&elsewhere, &["--picked-file=null", "--picked-folder="])
            .error("rank_routes", json!({})),
        &["No exports have been picked"],
    );
}

#[test]
fn an_argument_that_reads_null_is_unset() {
    let folder = Folder::sample();
    let arguments = json!({ "route_id": "12", "date_range": "null", "late_threshold_min": "null" });
    assert_has!(Client::start(&folder, &[]).ask("get_route_performance", arguments), { "late_count": 6 });
}

#[test]
fn the_tool_list_and_a_page_of_trips_are_small() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &[]);
    let bytes = client.request("tools/list", json!({})).to_string().len();
    assert!(bytes < 80_000, "{bytes} bytes");

    let (mut rows, mut cursor) = (Vec::new(), Value::Null);
    while rows.is_empty() || !cursor.is_null() {
        let mut page = client.ask("list_trip_details", json!({ "cursor": cursor }));
        assert!(page.to_string().len() < 10_000, "{page}");
        rows.extend(column(&page["trips"], "row_id"));
        cursor = page["next_cursor"].take();
    }
    assert_eq!(rows.len(), 135);
    rows.sort();
    rows.dedup();
    assert_eq!(rows.len(), 135);
    let page = client.ask("list_trip_details", json!({ "limit": 50 }));
    assert_eq!(column(&page["trips"], "row_id").len(), 50);
}

#[test]
fn the_registry_entry_and_the_skill_are_of_this_release() {
    let text = |path: &str| std::fs::read_to_string(repo(path)).unwrap();
    let entry: Value = serde_json::from_str(&text("server.json")).unwrap();
    let version = env!("CARGO_PKG_VERSION");
    assert_has!(entry, { "version": version, "packages": [{ "version": version }] });

    let tools = Folder::new().run(&["reference", "tools"]).ok();
    for tool in text("skills/tripseal/SKILL.md")
        .split('`')
        .skip(1)
        .step_by(2)
    {
        assert!(tools.contains(tool), "{tool}");
    }
}
