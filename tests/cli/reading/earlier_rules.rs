//! Files of format 1 against their sources, and as the start of a chain.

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
            &["Its sources give exactly this file", "rules_version=1"],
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
    assert_says(&old["caveats"], &["format 1", "Sealing its sources again"]);

    let new =
        Folder::ingested(&[&repo("data/trips.csv"), "--unmeasured", "apart"]).json(&["describe"]);
    assert_has!(new["settings"], { "cancelled": "against", "unmeasured": "apart" });
    assert!(!new["caveats"].to_string().contains("format 1"));
}

#[test]
fn building_on_one_says_that_cancelled_trips_now_count_against() {
    const NOTE: &str = "Cancelled trips now count against";
    let folder = sample_week();
    assert_says(
        &folder.run(&["ingest", "trips.db", "--db", "a.db"]).ok(),
        &["rules 1", NOTE],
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
