//! Where nearly every row has one flag, the cause and the remedy are named.

use super::{case, case_text};
use crate::support::{Folder, assert_has, assert_says, repo};

/// `inspect`, `ingest` and `describe` each say all of `words`, and none of them stops.
#[track_caller]
fn warned(export: &str, words: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", export);
    assert_says(&folder.run(&["inspect", "t.csv"]).ok(), words);
    assert_says(&folder.run(&["ingest", "t.csv"]).ok(), words);
    assert_says(&folder.json(&["describe"])["caveats"], words);
    folder
}

#[test]
fn a_station_board_is_named_and_its_remedy_works() {
    let folder = warned(
        &case_text("station-board.csv"),
        &[
            "24 of 24 rows are arrival_before_departure",
            "onward from that station",
            "--map scheduled_departure= --map actual_departure=",
        ],
    );
    let said = folder
        .run(&[
            "ingest",
            "t.csv",
            "--force",
            "--map",
            "scheduled_departure=",
            "--map",
            "actual_departure=",
        ])
        .ok();
    assert!(!said.contains("Warning"), "{said}");
    assert_has!(folder.json(&["route", "K"]), { "trip_count": 24, "median_delay_min": 1 });
}

#[test]
fn a_row_per_stop_read_as_trips_is_named() {
    warned(
        &case_text("two-rows-a-trip.csv"),
        &[
            "24 of 24 rows are conflicting_trip_id",
            "a row per stop",
            "[stops]",
        ],
    );
}

#[test]
fn rows_with_no_schedule_are_named_and_can_be_counted_apart() {
    let folder = warned(
        &case_text("starts-here.csv"),
        &[
            "3 of 9 rows have no scheduled arrival",
            "not measured here",
            "--unscheduled-apart",
        ],
    );
    assert_has!(folder.json(&["route", "K"]), { "verdict": "undetermined" });

    let folder = Folder::ingested(&[&case("starts-here.csv"), "--unscheduled-apart"]);
    assert_has!(folder.json(&["route", "K"]), { "verdict": "met_target", "trip_count": 6 });
    assert_has!(folder.json(&["quality"]), { "not_in_service_count": 3 });
    assert_says(&folder.json(&["describe"])["readings"], &["unscheduled"]);
    folder
        .run(&["verify", "--source", &case("starts-here.csv")])
        .ok();
}

#[test]
fn any_code_on_nearly_every_row_gets_a_remedy() {
    let due = "2031-04-07T08:00Z";
    for (route, date, arrived, seats, code, remedy) in [
        (
            "K",
            "2031-04-07",
            "",
            "1",
            "missing_timestamp",
            "--map actual_arrival=",
        ),
        (
            "K",
            "2031-04-07",
            "soon",
            "1",
            "invalid_timestamp",
            "--profile",
        ),
        (
            "K",
            "2031-04-07",
            "2031-04-09T08:00Z",
            "1",
            "implausible_delay",
            "--max-delay",
        ),
        (
            "K",
            "2031-05-01",
            due,
            "1",
            "date_mismatch",
            "--map service_date=",
        ),
        ("", "2031-04-07", due, "1", "missing_id", "--map route_id="),
        (
            "K",
            "2031-04-07",
            due,
            "full",
            "unreadable_number",
            "--map booked_seats=",
        ),
        (
            "K",
            "2031-04-07",
            due,
            "1,extra",
            "malformed_row",
            "delimiter",
        ),
    ] {
        let mut export = format!(
            "trip_id,route_id,service_date,scheduled_arrival,actual_arrival,booked_seats\nT0,K,2031-04-07,{due},{due},1\n"
        );
        export.extend((1..10).map(|n| format!("T{n},{route},{date},{due},{arrived},{seats}\n")));
        warned(
            &export,
            &[&format!("9 of 10 rows are {code}"), "line 3", remedy],
        );
    }
}

#[test]
fn a_few_faults_are_no_misreading_and_one_bad_export_among_good_ones_is() {
    let sample = repo("data/trips.csv");
    let folder = Folder::new();
    assert!(!folder.run(&["ingest", &sample]).ok().contains("Warning"));
    let board = case_text("station-board.csv").replace('Z', "+05:30");
    folder.write("board.csv", board);
    let said = folder
        .run(&["ingest", &sample, "board.csv", "--force"])
        .ok();
    assert_says(&said, &["In board.csv, 24 of 24 rows"]);
}
