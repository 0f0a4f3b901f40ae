//! No output takes the place of somebody's file, and none is read back as evidence.

use crate::support::packed::{gzip, rezipped, workbook};
use crate::support::{Folder, assert_has, assert_says, case, repo, words};

/// Each command that writes at `--output`, with a name that it accepts.
const WRITERS: [(&str, &str); 10] = [
    ("export", "trips-out.csv"),
    ("export", "trips-out.xlsx"),
    ("export", "trips-out.parquet"),
    ("export --by operator --then-by day", "owners.csv"),
    ("export --by delay", "delays.csv"),
    ("export --tides", "tides.csv"),
    ("report", "review.html"),
    ("statement Alpha", "alpha.html"),
    ("statement Alpha", "alpha.xlsx"),
    ("pack", "audit.zip"),
];

fn text(name: &str) -> String {
    std::fs::read_to_string(case(&format!("defaults/{name}"))).unwrap()
}

/// One of its 14 rows is flagged for its offset.
fn sealed() -> Folder {
    let folder = Folder::new();
    folder.write("trips.csv", text("odd-offset"));
    std::fs::copy(
        repo("tests/cases/defaults/late.toml"),
        folder.path("late.toml"),
    )
    .unwrap();
    folder
        .run(&words("ingest trips.csv --contract late.toml"))
        .ok();
    folder
}

fn with_every_output() -> Folder {
    let folder = sealed();
    for (command, name) in WRITERS {
        folder.run(&words(&format!("{command} -o {name}"))).ok();
    }
    folder
}

#[test]
fn a_file_that_tripseal_did_not_write_is_replaced_only_by_force() {
    let folder = sealed();
    let export = text("next-week");
    let others = [
        workbook(&[("Trips", &export)]),
        export.into_bytes(),
        b"<!doctype html>\n<title>Minutes</title>".to_vec(),
    ];
    for (command, name) in WRITERS {
        let line = format!("{command} -o {name}");
        for other in &others {
            folder.write(name, other);
            folder.run(&words(&line)).fails(1, &[name, "--force"]);
            assert!(folder.read(name) == *other, "{line}");
        }
        folder.run(&words(&format!("{line} --force"))).ok();
        folder.run(&words(&line)).ok();
    }
    folder.write("mine.mcpb", "mine");
    folder
        .run(&words("bundle -o mine.mcpb"))
        .fails(1, &["--force"]);
}

#[test]
fn an_output_that_a_spreadsheet_has_saved_is_somebodys_work() {
    let folder = sealed();
    folder.run(&words("export -o out.xlsx")).ok();
    let saved = |xml: &str| xml.replace("<cp:lastModifiedBy>", "<cp:lastModifiedBy>Accounts");
    folder.write("out.xlsx", rezipped(&folder.read("out.xlsx"), saved));
    folder.write(
        "out.csv",
        text("own-export").replacen('\n', ",checked\n", 1),
    );
    for name in ["out.xlsx", "out.csv"] {
        folder.run(&["export", "-o", name]).fails(1, &["--force"]);
    }
}

#[test]
fn force_replaces_no_evidence() {
    let folder = sealed();
    folder.write("copy.html", folder.read("trips.db"));
    for line in ["export -o trips.csv --force", "report -o copy.html --force"] {
        folder.run(&words(line)).fails(1, &["never overwritten"]);
    }
}

#[test]
fn its_own_exports_are_refused_however_they_were_saved() {
    let folder = with_every_output();
    let own = text("own-export");
    folder.write(
        "semicolons.csv",
        own.replace(',', ";").replace("row_id", "No"),
    );
    folder.write("packed.gz", gzip(own.as_bytes()));
    folder.write("listed.csv", folder.run(&words("trips --csv")).ok());
    for name in
        words("trips-out.csv trips-out.xlsx trips-out.parquet semicolons.csv packed.gz listed.csv")
    {
        folder
            .run(&[
                "ingest",
                "trips.csv",
                name,
                "--corrections",
                "later-wins",
                "--force",
            ])
            .fails(1, &[name, "tripseal wrote it"]);
    }
    assert_eq!(
        folder.run(&words("ingest alpha.xlsx --force")).code,
        Some(1)
    );
}

#[test]
fn in_a_folder_they_are_passed_over() {
    let folder = with_every_output();
    let said = folder.run(&words("ingest . --db again.db")).ok();
    assert_says(&said, &["passed over what tripseal wrote", "tides.csv"]);
    assert_has!(folder.json(&words("quality --db again.db")), { "clean_count": 13, "flagged_count": 1, "duplicate_count": 0 });
}

#[test]
fn a_tides_export_that_is_named_is_read_and_clears_no_flag() {
    let folder = sealed();
    for name in ["tides.csv", "tides.xlsx", "tides.parquet"] {
        folder.run(&["export", "--tides", "-o", name]).ok();
        folder
            .run(&["ingest", name, "--db", "again.db", "--force"])
            .ok();
        assert_has!(folder.json(&words("quality --db again.db")), { "clean_count": 13, "flagged_count": 1 });
    }
}
