//! `ingest`: what it writes, and what it does with input that it cannot use.

use crate::support::export::{HEADER, day_of, export};
use crate::support::{Folder, Run, assert_has, assert_says, repo};

#[test]
fn the_sample_is_what_the_generator_writes() {
    let mut generated = Vec::new();
    tripseal::synthetic::write_export(tripseal::synthetic::sample_week(), &mut generated).unwrap();
    assert_eq!(
        String::from_utf8(generated).unwrap(),
        std::fs::read_to_string(repo("data/trips.csv")).unwrap()
    );
}

#[test]
fn the_sample_has_its_planted_cases() {
    let folder = Folder::sample();
    assert_has!(folder.json(&["route", "12"]), { "trip_count": 8, "late_count": 6, "median_delay_min": 13.5, "verdict": "missed_target" });
    assert_has!(folder.json(&["route", "27"]), { "trip_count": 5, "late_count": 2 });
    assert_has!(folder.json(&["route", "21"]), { "trip_count": 1, "verdict": "too_few_trips" });
    assert_has!(folder.json(&["quality"]), { "rows_read": 135, "flagged_count": 4, "duplicate_count": 1 });
}

#[test]
fn two_ingests_give_identical_bytes_from_any_folder() {
    let first = Folder::sample();
    let second = Folder::with_export(std::fs::read(repo("data/trips.csv")).unwrap(), &[]);
    assert!(first.read("trips.db") == second.read("trips.db"));
    assert!(
        first
            .path("trips.db")
            .metadata()
            .unwrap()
            .permissions()
            .readonly()
    );
}

#[test]
fn the_file_is_sound_has_no_index_and_explains_every_column() {
    let folder = Folder::sample();
    assert_eq!(folder.select::<String>("PRAGMA integrity_check"), "ok");
    assert_eq!(
        folder.select::<i64>("SELECT count(*) FROM sqlite_schema WHERE type = 'index'"),
        0
    );
    let columns: String = folder.select(
        "SELECT json_group_array(json_array(s.name, c.name, s.sql)) FROM sqlite_schema AS s, pragma_table_xinfo(s.name) AS c",
    );
    let columns: Vec<[String; 3]> = serde_json::from_str(&columns).unwrap();
    assert!(columns.len() > 100);
    for [table, column, sql] in columns {
        let declares = |line: &&str| line.trim_start().split([' ', ',']).next() == Some(&column);
        assert!(
            sql.lines()
                .find(declares)
                .is_some_and(|line| line.contains("--")),
            "{table}.{column} has no comment"
        );
    }
}

#[test]
fn settings_are_sealed_and_credited() {
    let flags = [
        "--threshold",
        "2.5",
        "--target",
        "50",
        "--min-trips",
        "2",
        "--provider",
        "Zone North",
        "--license",
        "CC0",
        "--export-date",
        "2026-07-01",
    ];
    let answer =
        Folder::with_export(export(&day_of("R", 0, &[2, 3])), &flags).json(&["route", "R"]);
    assert_has!(answer, {
        "late_count": 1, "verdict": "met_target",
        "provenance": { "late_threshold_min": 2.5, "attribution": "Zone North; CC0", "export_date": "2026-07-01", "export_date_inferred": false },
    });
    assert_says(&answer["summary"], &["meets the target of 50%"]);
}

#[test]
fn a_different_file_is_replaced_only_with_force() {
    let folder = Folder::with_export(export(&day_of("R", 0, &[1])), &[]);
    let before = folder.read("trips.db");
    assert_says(
        &folder.run(&["ingest", "trips.csv"]).ok(),
        &["left as it is"],
    );
    folder
        .run(&["ingest", "trips.csv", "--threshold", "5"])
        .fails(1, &["--force"]);
    assert!(folder.read("trips.db") == before);
    folder
        .run(&["ingest", "trips.csv", "--threshold", "5", "--force"])
        .ok();
    assert_has!(folder.json(&["describe"])["settings"], { "late_threshold_min": 5 });
}

#[test]
fn bad_input_gets_one_message_and_changes_nothing() {
    let folder = Folder::sample();
    let before = folder.read("trips.db");
    folder.write("in/empty.csv", "");
    folder.write("in/header.csv", HEADER);
    folder.write(
        "in/columns.csv",
        export(&day_of("R", 0, &[1])).replace("actual_arrival", "got_there"),
    );
    folder.write(
        "in/twice.csv",
        export(&day_of("R", 0, &[1])).replace("capacity", "Actual Arrival"),
    );
    folder.write(
        "in/picture.csv",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0",
    );
    folder.write("in/cut.csv.gz", b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xed");
    let mut transcript = String::new();
    for name in [
        "empty.csv",
        "header.csv",
        "columns.csv",
        "twice.csv",
        "picture.csv",
        "cut.csv.gz",
    ] {
        transcript += &folder
            .run(&["ingest", &format!("in/{name}"), "--force"])
            .fails(1, &[name])
            .err;
    }
    for flags in [
        ["--threshold", "-1"],
        ["--timezone", "IST"],
        ["--threshold", "800"],
        ["--encoding", "morse"],
    ] {
        transcript += &folder
            .run(&[&["ingest", "in/header.csv", "--force"], &flags[..]].concat())
            .fails(2, &[flags[0]])
            .err;
    }
    crate::support::check_or_bless("tests/cli/snapshots/bad-input.txt", transcript);
    folder
        .run(&["ingest", "in/missing.csv", "--force"])
        .fails(1, &["missing.csv", "Check the path"]);
    assert!(folder.read("trips.db") == before);
    assert_eq!(folder.listing(), ["in", "trips.db"]);
}

#[test]
fn a_database_that_is_not_ours_is_named_as_such() {
    let folder = Folder::new();
    folder
        .run(&["route", "12"])
        .fails(1, &["does not exist", "tripseal ingest"]);
    rusqlite::Connection::open(folder.path("trips.db"))
        .unwrap()
        .execute_batch("CREATE TABLE meta (key, value)")
        .unwrap();
    folder.write("text.db", "hello");
    for command in ["describe", "verify", "serve"] {
        folder
            .run(&[command])
            .fails(1, &["tripseal did not make", "--db"]);
        folder
            .run(&[command, "--db", "text.db"])
            .fails(1, &["not a tripseal file"]);
    }
    folder
        .run(&["ingest", &repo("data/trips.csv")])
        .fails(1, &["--force"]);
}

#[test]
fn the_database_comes_from_the_flag_else_the_environment() {
    let folder = Folder::new();
    let odd = if cfg!(windows) {
        "a b&c#%41é.db"
    } else {
        "a b?c#%41é.db"
    };
    Run::of(
        folder
            .command(&["ingest", &repo("data/trips.csv")])
            .env("TRIPSEAL_DB", odd),
        b"",
    )
    .ok();
    assert_eq!(folder.listing(), [odd]);
    Run::of(
        folder
            .command(&["verify", "--db", odd])
            .env("TRIPSEAL_DB", "other.db"),
        b"",
    )
    .ok();
}

#[test]
#[cfg(windows)]
fn a_wildcard_that_the_shell_leaves_alone_names_the_files() {
    let folder = Folder::new();
    folder.write("week1.csv", export(&day_of("R", 0, &[1, 2])));
    folder.write("week2.csv", export(&day_of("R", 7, &[3])));
    folder.run(&["ingest", "week*.csv"]).ok();
    assert_eq!(folder.select::<u32>("SELECT count(*) FROM trips"), 3);
}
