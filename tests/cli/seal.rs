//! Every edit is noticed, and no figure comes from an edited file.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::export::{day_of, export};
use crate::support::mcp::Client;
use crate::support::outside::bash;
use crate::support::{Folder, assert_has, assert_says, repo};

const EDITS: [&str; 13] = [
    "UPDATE trips SET arrival_delay_s = 0 WHERE route_id = 'R-27'",
    "UPDATE trips SET trip_id = trip_id || char(0) WHERE row_id = 1",
    "UPDATE trips SET declared = '' WHERE row_id = 1",
    "DELETE FROM trips WHERE vehicle_plate = 'BUS-0015'",
    "UPDATE meta SET value = '1200' WHERE key = 'late_threshold_s'",
    "DELETE FROM meta WHERE key = 'seal'",
    "DROP VIEW settings; DROP TABLE meta",
    "DROP VIEW route_summary; CREATE VIEW route_summary AS SELECT 0 AS late_count",
    "CREATE INDEX hide ON trips (route_id)",
    "CREATE TABLE extra (x)",
    "ALTER TABLE trips ADD COLUMN excused INTEGER",
    "INSERT INTO notes VALUES (1, 1, 'fine')",
    "UPDATE trip_packs SET packed = zeroblob(length(packed)) WHERE first_row_id = 1",
];

/// What someone covering an edit would do: run the published script, here without the shell.
pub fn seal_anew(folder: &Folder) {
    let connection = rusqlite::Connection::open(folder.unlock()).unwrap();
    let output = |script: &str| {
        let script: Vec<&str> = script
            .lines()
            .filter(|line| !line.starts_with('.'))
            .collect();
        let (script, mut text) = (script.join("\n"), String::new());
        let mut statements = rusqlite::Batch::new(&connection, &script);
        while let Some(mut statement) =
            rusqlite::fallible_iterator::FallibleIterator::next(&mut statements).unwrap()
        {
            let line = |row: &rusqlite::Row| row.get::<_, String>(0);
            text.extend(
                statement
                    .query_map([], line)
                    .unwrap()
                    .map(|line| line.unwrap() + "\n"),
            );
        }
        text
    };
    let text = output(&output(
        &std::fs::read_to_string(repo("sql/seal.sql")).unwrap(),
    ));
    let seal: String = Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    connection
        .execute("UPDATE meta SET value = ? WHERE key = 'seal'", [seal])
        .unwrap();
}

#[test]
fn any_edit_breaks_the_seal_also_while_serving() {
    let original = Folder::sample();
    let filled: String =
        original.select("SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table'");
    let filled = filled
        .split(',')
        .filter(|table| original.select::<i64>(&format!("SELECT count(*) FROM {table}")) > 0);
    for edit in EDITS
        .map(String::from)
        .into_iter()
        .chain(filled.map(|table| format!("DELETE FROM {table}")))
    {
        let folder = Folder::new();
        folder.write("trips.db", original.read("trips.db"));
        let mut client = Client::start(&folder, &[]);
        assert_has!(client.ask("get_route_performance", json!({ "route_id": "27" })), { "late_count": 2 });
        folder.edit(&edit);
        assert_says(
            &client.error("get_route_performance", json!({ "route_id": "27" })),
            &["seal", "broken"],
        );
        folder.run(&["verify"]).fails(4, &["broken"]);
        assert_eq!(
            folder.run(&["route", "27"]).fails(4, &["broken"]).out,
            "",
            "{edit}"
        );
    }
}

#[test]
fn an_edit_still_in_a_write_ahead_log_is_noticed() {
    let folder = Folder::sample();
    let editor = rusqlite::Connection::open(folder.unlock()).unwrap();
    editor
        .execute_batch("PRAGMA journal_mode = WAL; UPDATE trips SET arrival_delay_s = 0")
        .unwrap();
    folder.run(&["verify"]).fails(4, &["-wal"]);
}

#[test]
fn a_doctored_inner_key_is_noticed_though_every_row_is_whole() {
    let folder = Folder::sample();
    let root = folder.select::<usize>("SELECT rootpage FROM sqlite_schema WHERE name = 'trips'");
    let (mut bytes, page) = (folder.read("trips.db"), (root - 1) * 4096);
    let first_cell = usize::from(u16::from_be_bytes([bytes[page + 12], bytes[page + 13]]));
    let hidden = bytes[page + first_cell + 4];
    bytes[page + first_cell + 4] -= 1;
    std::fs::write(folder.unlock(), bytes).unwrap();
    assert_eq!(
        folder.select::<i64>("SELECT count(trip_id) FROM trips"),
        135
    );
    assert_eq!(
        folder.select::<i64>(&format!(
            "SELECT count(*) FROM trips WHERE row_id = {hidden}"
        )),
        0
    );
    folder.run(&["verify"]).fails(4, &["damaged"]);
}

#[test]
fn a_damaged_file_is_an_error_or_harmless_but_never_a_crash() {
    let original = Folder::sample();
    let (bytes, expected) = (original.read("trips.db"), original.json(&["rank"]));
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(4));
    for _ in 0..60 {
        let mut damaged = bytes.clone();
        // Page headers and cells sit at the two ends of a page.
        let at =
            random.usize(..bytes.len() / 4096) * 4096 + (4096 - 200 + random.usize(..220)) % 4096;
        damaged[at] ^= 1 << random.u8(..8);
        folder.write("trips.db", damaged);
        let run = folder.run(&["rank", "--json"]);
        let is_same = serde_json::from_str::<serde_json::Value>(&run.out)
            .is_ok_and(|answer| answer == expected);
        assert!(
            is_same || (matches!(run.code, Some(1 | 4)) && run.out.is_empty()),
            "byte {at}: {run:?}"
        );
    }
    folder.write("trips.db", &bytes[..bytes.len() / 2]);
    folder.run(&["verify"]).fails(4, &["cut short"]);
}

#[test]
fn a_consistent_edit_that_was_sealed_anew_is_caught_by_source_and_by_expect() {
    let source = repo("data/trips.csv");
    for (edit, named) in [
        (
            "UPDATE trips SET utc_offset_min = 330 - 1440 WHERE trip_id = 'T-005'",
            "utc_offset_min is -1110, but the source gives 330",
        ),
        (
            "UPDATE trips SET source_line = 999 WHERE trip_id = 'T-005'",
            "is in the source but not in the file",
        ),
        (
            "UPDATE meta SET value = '1000' WHERE key = 'max_delay_s'",
            "status is 'clean', but the source gives 'flagged'",
        ),
        ("UPDATE flags SET raw_text = ''", "flags differs"),
        (
            "UPDATE meta SET value = '0' WHERE key = 'rules_version'",
            "meta differs in rules_version",
        ),
    ] {
        let folder = Folder::sample();
        let seal = folder.seal();
        folder.edit(edit);
        seal_anew(&folder);
        folder.run(&["verify"]).ok();
        folder
            .run(&["verify", "--expect", &seal])
            .fails(4, &["sealed anew"]);
        folder
            .run(&["verify", "--source", &source])
            .fails(4, &[named]);
    }
}

#[test]
fn source_follows_a_renamed_export_and_names_the_rows_of_a_changed_one() {
    let folder = Folder::with_export(
        export(&day_of("R", 0, &[1, 20])),
        &["--threshold", "5", "--odd-offset", "trust"],
    );
    folder.write("copy.csv", folder.read("trips.csv"));
    assert_says(
        &folder
            .run(&["verify", "--source", "copy.csv", "--expect", &folder.seal()])
            .ok(),
        &["late_threshold_s=300"],
    );
    folder.write("copy.csv", export(&day_of("R", 0, &[1, 2])));
    folder
        .run(&["verify", "--source", "copy.csv"])
        .fails(4, &["SHA-256 differs", "Trip R-1 (source 1, line 3)"]);
}

#[test]
fn a_newer_format_gets_a_clear_message() {
    let folder = Folder::sample();
    folder.edit("UPDATE meta SET value = '99' WHERE key = 'format_version'");
    seal_anew(&folder);
    folder
        .run(&["route", "12"])
        .fails(1, &["format 99", "Upgrade tripseal"]);
}

#[test]
#[cfg(unix)]
fn a_link_is_written_through_and_one_that_leads_nowhere_is_refused() {
    let folder = Folder::sample();
    let source = repo("data/trips.csv");
    std::os::unix::fs::symlink("elsewhere", folder.path("link")).unwrap();
    for command in [
        &["ingest", &source, "--db", "link"][..],
        &["ingest", &source, "--db", "link", "--force"],
        &["report", "--output", "link"],
        &["pack", "--source", &source, "--output", "link"],
        &["sample", "link"],
    ] {
        folder
            .run(command)
            .fails(1, &["link to elsewhere", "remove the link"]);
        assert!(folder.path("link").is_symlink());
        assert_eq!(folder.listing(), ["link", "trips.db"]);
    }
    folder.write("elsewhere", "");
    folder.run(&["ingest", &source, "--db", "link"]).ok();
    assert!(folder.path("link").is_symlink());
    assert!(folder.read("elsewhere") == folder.read("trips.db"));
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn the_stock_shell_finds_it_sound_and_may_copy_and_vacuum_it() {
    let folder = Folder::sample();
    assert_eq!(
        bash(
            &folder,
            "sqlite3 -readonly trips.db 'PRAGMA integrity_check' '.backup copy.db'"
        )
        .ok(),
        "ok\n"
    );
    folder
        .run(&["verify", "--db", "copy.db", "--expect", &folder.seal()])
        .ok();
    bash(&folder, "sqlite3 copy.db 'PRAGMA page_size = 512; VACUUM'").ok();
    folder
        .run(&["verify", "--db", "copy.db", "--expect", &folder.seal()])
        .ok();
    for edit in EDITS {
        bash(
            &folder,
            &format!("cp copy.db edited.db; sqlite3 edited.db \"{edit}\""),
        )
        .ok();
        folder
            .run(&["verify", "--db", "edited.db"])
            .fails(4, &["broken"]);
    }
}
