//! Kept columns and look-ups: sealing them, carrying them, and choosing trips by them.

use serde_json::json;

use crate::support::export::{Trip, export_with, trip};
use crate::support::mcp::Client;
use crate::support::{Folder, assert_has, assert_says, column, repo, words};

/// Ten trips on each of `days`. The first three are late, and are Ash's.
fn owned(days: std::ops::Range<i64>) -> Vec<Trip> {
    let day = |day| (0..10).map(move |slot| trip("R", day, slot, if slot < 3 { 15 } else { 1 }));
    days.flat_map(day).collect()
}

fn with_owners(trips: &[Trip]) -> String {
    export_with("Owner,Driver Name,Phone,km", trips, |trip| {
        let owner = match (trip.delay_s > Some(600), trip.day % 2) {
            (true, 0) => "Ash  Lines",
            (true, _) => " ASH LINES",
            _ if trip.id == "R-9" => "NA",
            _ => "Birch",
        };
        format!(
            "{owner},D{},555-{}-{},\"12,5\"",
            trip.day % 2,
            trip.day,
            trip.id
        )
    })
}

fn ingest(folder: &Folder, line: &str) -> crate::support::Run {
    folder.run(&[&["ingest", "--force"], &words(line)[..]].concat())
}

#[test]
fn only_the_standard_columns_are_kept_unasked() {
    let folder = Folder::with_export(with_owners(&owned(0..4)), &[]);
    assert_has!(folder.json(&["describe"]), {
        "kept_columns": [{ "name": "km" }, { "name": "operator", "first_values": ["ASH LINES", "Birch"] }],
        "unread_columns": ["Driver Name", "Phone"],
    });
    assert!(!String::from_utf8_lossy(&folder.read("trips.db")).contains("555-"));
    let league = folder.json(&["breakdown", "owner"]);
    assert_has!(league["groups"], [{ "key": null, "trip_count": 4 }, { "key": "ASH LINES", "late_count": 12 }, { "key": "Birch", "trip_count": 24 }]);
    assert_says(&league["caveats"], &["4 rows have no operator"]);
    folder
        .run(&words("breakdown driver_name"))
        .fails(3, &["was not kept", "--keep 'Driver Name'"]);
    folder
        .run(&words("breakdown depot"))
        .fails(3, &["keeps no depot", "--lookup"]);
    folder
        .run(&words("breakdown colour"))
        .fails(2, &["by accepts", "operator"]);
    ingest(&folder, "trips.csv --keep owner=").ok();
    assert_has!(folder.json(&["describe"]), { "kept_columns": [{ "name": "km" }] });
}

#[test]
fn a_column_that_cannot_be_kept_is_named() {
    let folder = Folder::with_export(with_owners(&owned(0..4)), &[]);
    ingest(&folder, "trips.csv --keep garage")
        .fails(1, &["no column \"garage\"", "\"Driver Name\""]);
    ingest(&folder, "trips.csv --keep phone").fails(
        1,
        &[
            "\"Phone\"",
            "different value on nearly every row (40 in 40)",
        ],
    );
    ingest(&folder, "trips.csv --keep km=route").fails(2, &["route of its own"]);
    ingest(&folder, "trips.csv --keep km=x --keep owner=x")
        .fails(1, &["two columns would be kept as x"]);
    let seventeen: String = (1..=17)
        .map(|number| format!(" --keep km=k{number}"))
        .collect();
    ingest(&folder, &format!("trips.csv{seventeen}")).fails(1, &["the limit is 16"]);

    // An export that went in before must still go in.
    folder.write(
        "reasons.csv",
        export_with("delay_reason,note", &owned(0..4), |trip| {
            format!("Jam {} {},{}", trip.day, trip.id, "x".repeat(501))
        }),
    );
    assert_says(
        &ingest(&folder, "reasons.csv").ok().replace('\n', " "),
        &["nearly every row", "is not kept"],
    );
    ingest(&folder, "reasons.csv --keep note").fails(1, &["line 2", "limit of 500 characters"]);
}

#[test]
fn where_needs_every_name_and_without_takes_any() {
    let folder = Folder::with_export(
        with_owners(&owned(0..4)),
        &["--keep", "Driver Name=driver", "--keep", "km"],
    );
    let mut client = Client::start(&folder, &[]);
    for (arguments, trips, late) in [
        (json!({ "where": "operator = ash   lines" }), 12, 12),
        (
            json!({ "where": ["operator=ash lines", "operator=birch", "driver=d1"] }),
            18,
            6,
        ),
        (json!({ "where": ["operator="] }), 4, 0),
        (
            json!({ "where": "[\"date=2026-06-15..2026-06-16\", \"route=r\", \"vehicle=bus r\"]" }),
            20,
            6,
        ),
        (
            json!({ "without": ["operator=birch", "date=2026-06-15"] }),
            12,
            9,
        ),
        (json!({ "where": [], "without": [] }), 40, 12),
    ] {
        let ranking = client.ask("rank_routes", arguments.clone());
        let is_what_if = arguments["without"][0].is_string();
        assert_has!(ranking, { "network": { "trip_count": trips, "late_count": late }, "provenance": { "what_if": is_what_if } });
        assert_has!(client.ask("list_trip_details", arguments), { "total": trips, "late_count": late });
    }
    for tool in [
        "get_route_performance",
        "explain_delay",
        "challenge_verdict",
        "get_data_quality_report",
    ] {
        let answer = client.ask(
            tool,
            json!({ "route_id": "R", "without": "operator=ash lines" }),
        );
        assert_has!(answer["left_out"], { "row_count": 12, "late_count": 12, "official_late_count": 12, "official_trip_count": 40 });
        assert!(answer["summary"].as_str().unwrap().starts_with("What if"));
    }
    assert_has!(client.ask("rank_routes", json!({ "where": "operator=Brich" })), { "refused": true, "candidates": ["Birch", "ASH LINES"] });
    assert_has!(client.ask("rank_routes", json!({ "where": "km=125" })), { "refused": true });
    assert_says(
        &client.error("rank_routes", json!({ "where": "Birch" })),
        &["name=value"],
    );
    assert_has!(client.ask("break_down", json!({ "by": "driver", "sum": "km" }))["overall"]["sum"], { "scheduled": 500, "operated": 500, "lost": null });
    assert_says(
        &client.ask("break_down", json!({ "by": "day", "sum": "operator" }))["reason"],
        &["not a number"],
    );
}

#[test]
fn a_negated_name_is_refused_and_never_selects_the_thing() {
    let folder = Folder::sample();
    for line in [
        "rank --vehicle !BUS-0013",
        "rank --where vehicle=!BUS-0013",
        "rank --where vehicle!=BUS-0013",
        "rank --device ~D-13",
        "route !12",
    ] {
        folder
            .run(&words(line))
            .fails(3, &["cannot be negated", "without"]);
    }
}

#[test]
fn a_value_is_text_everywhere() {
    let hostile = "=1+1 <b>'; DROP TABLE trips; --\u{1b}[2J";
    let folder = Folder::with_export(export_with("depot", &owned(0..1), |_| hostile.into()), &[]);
    let only = format!("depot={hostile}");
    assert_has!(folder.json(&["rank", "--where", &only])["network"], { "trip_count": 10 });
    assert!(!folder.run(&["breakdown", "depot"]).ok().contains('\u{1b}'));
    assert_says(
        &folder.run(&["breakdown", "depot", "--csv"]).ok(),
        &["'=1+1"],
    );
    folder.run(&["report", "--where", &only]).ok();
    assert!(
        !String::from_utf8(folder.read("report.html"))
            .unwrap()
            .contains("<b>'")
    );
}

#[test]
fn a_look_up_gives_values_by_date_and_leaves_a_visible_group() {
    let folder = Folder::with_export(with_owners(&owned(0..4)), &[]);
    folder.write(
        "days.csv",
        "Date;Day type\n15/06/2026;Holiday\n16/06/2026;school\n17/06/2026;School\n",
    );
    folder.write(
        "routes.csv",
        "route,from,to,zone\nr,,2026-06-15,A\nR,2026-06-16,,B\nelsewhere,,,C\n",
    );
    ingest(&folder, "trips.csv --lookup days.csv --lookup routes.csv").ok();
    let days = folder.json(&["breakdown", "day_type"]);
    assert_has!(days["groups"], [{ "key": null, "trip_count": 10 }, { "key": "Holiday", "trip_count": 10 }, { "key": "School", "trip_count": 20 }]);
    assert_says(&days["caveats"], &["the look-up does not cover them"]);
    assert_eq!(
        column(&folder.json(&["breakdown", "zone"])["groups"], "trip_count"),
        ["10", "30"]
    );
    folder
        .run(&words("verify --source trips.csv days.csv routes.csv"))
        .ok();
    folder.write("routes.csv", "route,zone\nR,A\n");
    assert_eq!(
        folder
            .run(&words("verify --source trips.csv days.csv routes.csv"))
            .code,
        Some(4)
    );

    for (text, message) in [
        (
            "vehicle,from,to,make\nBUS-R,,2026-06-16,A\nbus-r,2026-06-16,,B\n",
            "line 2, and line 3 overlap",
        ),
        ("vehicle,route,make\nBUS-R,R,A\n", "has one key"),
        ("vehicle,make\n,A\n", "line 2: the vehicle is empty"),
        (
            "vehicle,from,to,make\nBUS-R,2026-06-17,2026-06-16,A\n",
            "from is after to",
        ),
        ("vehicle,operator\nBUS-R,A\n", "and so does an export"),
        ("vehicle,week\nBUS-R,A\n", "Rename it"),
        ("vehicle,make\nBUS-Q,A\n", "covers no trip"),
        ("make,colour\nA,B\n", "No such header"),
    ] {
        folder.write("bad.csv", text);
        let run = ingest(&folder, "trips.csv --lookup bad.csv").fails(1, &["bad.csv"]);
        assert_says(&run.err.replace('\n', " "), &[message]);
    }
}

#[test]
fn a_chain_keeps_the_same_columns_and_diff_shows_a_changed_value() {
    let folder = Folder::new();
    folder.write("first.csv", with_owners(&owned(0..2)));
    folder.write("second.csv", with_owners(&owned(2..4)));
    folder.write("fleet.csv", "vehicle,make\nBUS-R,Diesel\n");
    ingest(
        &folder,
        "first.csv --keep driver_name=driver --lookup fleet.csv --db first.db",
    )
    .ok();
    ingest(&folder, "first.db second.csv").ok();
    assert_eq!(
        column(
            &folder.json(&words("breakdown driver --where make=diesel"))["groups"],
            "trip_count"
        ),
        ["20", "20"]
    );
    folder
        .run(&words("verify --source first.csv second.csv fleet.csv"))
        .ok();

    folder.write(
        "fleet.csv",
        "vehicle,from,to,make\nBUS-R,,2026-06-17,Diesel\nBUS-R,2026-06-18,,Electric\n",
    );
    folder.write(
        "mended.csv",
        with_owners(&owned(0..1)[..1]).replace("Ash  Lines", "Birch"),
    );
    ingest(
        &folder,
        "trips.db mended.csv --lookup fleet.csv --corrections later-wins --db new.db",
    )
    .ok();
    let diff = folder.json(&words("diff trips.db new.db"));
    assert_has!(diff, { "changed_count": 11 });
    assert_has!(diff["trips"][0], { "changed_fields": ["operator"], "changed_values": ["operator: \"ASH LINES\" → \"Birch\""] });
    assert_has!(diff["trips"][1], { "changed_fields": ["make"] });
}

#[test]
fn the_order_of_copies_that_disagree_changes_no_figure() {
    let rows =
        ["", "Birch", "Ash"].map(|owner| format!("{},{owner}\n", trip("R", 0, 0, 15).line()));
    for order in [[0, 1, 2], [2, 1, 0], [1, 0, 2]] {
        let export = export_with("operator", &[], |_| String::new())
            + &order.map(|place| rows[place].as_str()).concat();
        let folder = Folder::with_export(export, &[]);
        assert_has!(folder.json(&words("rank --where operator=Ash"))["network"], { "late_count": 1 });
    }
}

#[test]
fn a_file_of_format_1_answers_where_and_says_what_it_lacks() {
    let db = repo("tests/formats/format-1.db");
    let folder = Folder::new();
    assert_has!(folder.json(&["route", "12", "--without", "date=2026-06-15", "--db", &db]), { "trip_count": 6, "official": { "trip_count": 8 } });
    folder
        .run(&["breakdown", "operator", "--db", &db])
        .fails(3, &["keeps no operator"]);
    assert_has!(folder.json(&["review", "--db", &db]), { "baseline": null, "routes_compared": 0 });
}

#[test]
fn a_look_up_may_be_keyed_by_trip_on_a_date_or_on_any() {
    let folder = Folder::new();
    let rows = [
        ("A", 15, 20),
        ("A", 16, 1),
        ("B", 15, 30),
        ("B", 16, 15),
        ("C", 15, 0),
    ]
    .map(|(id, day, delay)| {
        format!("{id},{id},2026-06-{day}T09:00:00+05:30,2026-06-{day}T09:{delay:02}:00+05:30\n")
    });
    folder.write(
        "trips.csv",
        "trip_id,route_id,scheduled_arrival,actual_arrival\n".to_owned() + &rows.concat(),
    );
    folder.write(
        "crowds.csv",
        "trip_id,date,crowding\na,2026-06-15,full\nA,2026-06-16,light\nB,,full\n",
    );
    folder
        .run(&["ingest", "trips.csv", "--lookup", "crowds.csv"])
        .ok();
    assert_has!(folder.json(&["breakdown", "crowding"]), { "groups": [
        { "key": null, "trip_count": 1 }, { "key": "full", "trip_count": 3, "late_count": 3 }, { "key": "light", "late_count": 0 },
    ] });
    folder
        .run(&["verify", "--source", "trips.csv", "crowds.csv"])
        .ok();
    folder.write("crowds.csv", "trip_id,crowding\nZ,full\n");
    folder
        .run(&["ingest", "trips.csv", "--lookup", "crowds.csv", "--force"])
        .fails(1, &["covers no trip"]);
}
