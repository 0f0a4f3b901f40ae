//! Files of format 1 against their sources, and as the start of a chain.

use super::case;
use crate::support::{Folder, assert_has, assert_says, repo};

fn sample_week() -> Folder {
    let folder = Folder::new();
    let sealed = std::fs::read(repo("tests/formats/format-1.db")).unwrap();
    folder.write("trips.db", sealed);
    folder.write("notes.txt", "Roadworks on route 12.\n");
    folder.write(
        "exceptions.csv",
        "route,dates,reason,approver\nR-12,2026-06-15,Bridge closed,Head of operations\n",
    );
    folder
}

#[test]
fn sources_that_give_the_same_rows_verify() {
    let export = repo("data/trips.csv");
    let feed = repo("data/gtfs");
    let all = [
        "verify",
        "--source",
        &export,
        &feed,
        "exceptions.csv",
        "notes.txt",
    ];
    for arguments in [&all[..3], &all] {
        let said = sample_week().run(arguments).ok();
        assert_says(
            &said,
            &["release 0.1", "the same rows today", "rules_version=1"],
        );
        assert!(!said.contains("corrected"), "{said}");
    }
}

#[test]
fn a_changed_source_is_still_an_edit() {
    let folder = sample_week();
    let export = std::fs::read_to_string(repo("data/trips.csv")).unwrap();
    folder.write("trips.csv", export.replace("T09:24:00", "T09:14:00"));
    folder.run(&["verify", "--source", "trips.csv"]).fails(
        4,
        &["T-005", "arrival_delay_s is 840, but the source gives 240"],
    );
}

#[test]
fn describe_gives_the_treatments_and_what_sealing_again_adds() {
    let old = sample_week().json(&["describe"]);
    assert_has!(old["settings"], { "cancelled": "doubtful", "unmeasured": "doubtful", "tzdb_version": "2025b" });
    assert_says(
        &old["caveats"],
        &["release 0.1", "Sealing its sources again"],
    );

    let new =
        Folder::ingested(&[&repo("data/trips.csv"), "--unmeasured", "apart"]).json(&["describe"]);
    assert_has!(new["settings"], { "cancelled": "against", "unmeasured": "apart" });
    assert!(!new["caveats"].to_string().contains("release 0.1"));
}

#[test]
fn building_on_one_says_that_cancelled_trips_now_count_against() {
    const NOTE: &str = "Cancelled trips now count against";
    let folder = sample_week();
    assert_says(
        &folder.run(&["ingest", "trips.db", "--db", "a.db"]).ok(),
        &["release 0.1", NOTE],
    );
    assert_has!(folder.json(&["describe", "--db", "a.db"])["settings"], { "cancelled": "against" });

    let apart = folder.run(&["ingest", "trips.db", "--cancelled", "apart", "--db", "b.db"]);
    assert!(!apart.ok().contains(NOTE));
    assert!(
        !folder
            .run(&["ingest", "b.db", "--db", "c.db"])
            .ok()
            .contains(NOTE)
    );
    assert_has!(folder.json(&["describe", "--db", "c.db"])["settings"], { "cancelled": "apart" });
}

/// Release 0.1 sealed these, with `--timezone America/Vancouver`.
const MISREAD: [&str; 4] = [
    "vancouver.csv",
    "merged-status.xlsx",
    "tides-skipped.csv",
    "with-depot.csv",
];

fn unpacked(name: &str) -> Folder {
    let packed = std::fs::File::open(repo(&format!("tests/formats/{name}.db.gz"))).unwrap();
    let folder = Folder::new();
    let mut sealed = std::fs::File::create(folder.path("trips.db")).unwrap();
    std::io::copy(&mut flate2::read::GzDecoder::new(packed), &mut sealed).unwrap();
    folder
}

fn misread_by_rules_1() -> Folder {
    let folder = unpacked("format-1-misread");
    for name in MISREAD {
        folder.write(name, std::fs::read(case(name)).unwrap());
    }
    folder
}

#[test]
fn a_row_that_a_corrected_rule_judges_differently_is_named_with_the_release() {
    let folder = misread_by_rules_1();
    assert_has!(folder.json(&["route", "R1"]), { "late_count": 0, "median_delay_min": -45 });
    let said = folder
        .run(&[&["verify", "--source"], &MISREAD[..]].concat())
        .fails(3, &["release 0.1", "sources are unchanged"])
        .out;
    let about = |row: &str| said.lines().find(|line| line.contains(row)).unwrap_or("");
    assert_says(
        about("Trip T14 (source 1, line 2)"),
        &["arrival_delay_s is -2700, but the source gives 900"],
    );
    assert_says(
        about("Trip T3 (source 2, line 4)"),
        &["the source gives 'cancelled'"],
    );
    assert_says(
        about("Trip P0 (source 3, line 2)"),
        &["the source gives 'flagged'", "short_of_last_stop"],
    );
    assert!(
        !said.contains("source 4") && !said.contains("do not rely"),
        "{said}"
    );
}

#[test]
fn an_edit_is_not_passed_off_as_a_corrected_rule() {
    let folder = misread_by_rules_1();
    let export = String::from_utf8(folder.read("vancouver.csv")).unwrap();
    folder.write("vancouver.csv", export.replace("14T15:45", "14T15:46"));
    let run = folder.run(&[&["verify", "--source"], &MISREAD[..]].concat());
    run.fails(
        4,
        &["its SHA-256 differs", "Trip T14", "the source gives 960"],
    );
}

#[test]
fn a_file_built_on_one_still_verifies_against_all_its_sources() {
    let folder = sample_week();
    let more = crate::support::case("midnight");
    folder
        .run(&["ingest", "trips.db", &more, "--db", "next.db"])
        .ok();
    let sources = [
        &*repo("data/trips.csv"),
        &*repo("data/gtfs"),
        "exceptions.csv",
        "notes.txt",
        &more,
    ];
    folder
        .run(&[&["verify", "--db", "next.db", "--source"], &sources[..]].concat())
        .ok();
}

#[test]
fn an_honest_file_of_format_2_is_never_called_edited_and_keeps_its_terms() {
    let verify = |folder: &Folder, sources: &[&str]| {
        let paths = Vec::from_iter(
            sources
                .iter()
                .map(|name| repo(&format!("tests/cases/defaults/{name}"))),
        );
        let words = ["verify", "--source"]
            .into_iter()
            .chain(paths.iter().map(String::as_str));
        folder.run(&Vec::from_iter(words))
    };
    let folder = unpacked("format-2-contract");
    verify(
        &folder,
        &["status-cancelled.csv", "renew-1.toml", "renew-2.toml"],
    )
    .ok();
    // Its renewal cut the week in two, and its target set cancelled trips apart.
    assert_has!(folder.json(&["statement"]), { "total_deduction": "0.00", "statement_count": 2 });
    folder.run(&["ingest", "trips.db", "--db", "today.db"]).ok();
    assert_has!(folder.json(&["statement", "--db", "today.db"]), { "total_deduction": "3000.00", "statement_count": 1 });

    let judged_otherwise = verify(
        &unpacked("format-2-copies"),
        &["overlap-1.csv", "overlap-2.csv"],
    );
    assert_eq!(judged_otherwise.code, Some(3));
    assert_says(
        &(judged_otherwise.out + &judged_otherwise.err),
        &["release 0.2", "Trip T2"],
    );
}
