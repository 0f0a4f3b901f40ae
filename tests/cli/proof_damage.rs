//! SQLite is the judge: what ingest writes is sound, and what SQLite calls corrupt is never called intact.

use rusqlite::Connection;

use crate::proof_support::rich;
use crate::seal::seal_anew;
use crate::support::{Folder, repo};

const PAGE: usize = 4096;

/// On a connection that may write, because only that applies CHECK constraints.
fn integrity_check(folder: &Folder) -> String {
    Connection::open(folder.unlock())
        .and_then(|connection| connection.query_row("PRAGMA integrity_check", [], |row| row.get(0)))
        .unwrap_or_else(|error| error.to_string())
}

/// Writes `bytes` as the sealed file. If SQLite calls that corrupt, so must `verify`.
#[track_caller]
fn is_corrupt_to_both(folder: &Folder, bytes: &[u8], change: &str) -> bool {
    folder.write("trips.db", bytes);
    let run = folder.run(&["verify"]);
    let verdict = integrity_check(folder);
    assert!(
        run.code == Some(4) || (run.code == Some(0) && verdict == "ok"),
        "{change}: SQLite says {verdict}, but {run:?}"
    );
    verdict != "ok"
}

/// The page writer bypasses STRICT, NOT NULL and CHECK. It writes tables that have a rowid, but for an archive's.
#[test]
fn every_table_that_the_page_writer_writes_is_sound() {
    let folder = rich();
    let names = "SELECT group_concat(name) FROM pragma_table_list
                 WHERE type = 'table' AND NOT wr AND name NOT LIKE 'sqlite_%'
                   AND name NOT IN ('archive_trips', 'witness_links')";
    let names: String = folder.select(names);
    assert!(names.contains("trip_packs") && names.contains("gtfs_matches"));
    let with_stops = crate::support::line::sample();
    assert_eq!(integrity_check(&with_stops), "ok");
    let later = repo("tests/formats/format-3-sources/later.zip");
    let versioned = Folder::ingested(&["--gtfs", &repo("data/gtfs"), "--gtfs", &later]);
    assert_eq!(integrity_check(&versioned), "ok");
    let assert_sound = |folder: &Folder| {
        for name in names.split(',') {
            let has_rows = |folder: &Folder| {
                folder.select::<bool>(&format!("SELECT count(*) > 0 FROM {name}"))
            };
            let is_written = [folder, &with_stops, &versioned].into_iter().any(has_rows);
            assert!(is_written, "{name} is empty");
        }
        assert_eq!(integrity_check(folder), "ok");
    };
    assert_sound(&folder);

    // A feed that is carried over from a sealed file is written by other code.
    let earlier = folder.path("trips.db");
    let carried = Folder::ingested(&[earlier.to_str().unwrap()]);
    assert_sound(&carried);
    carried.run(&["verify"]).ok();
}

#[test]
fn tables_of_many_pages_and_long_rows_are_sound() {
    let folder = Folder::new();
    let mut city = Vec::new();
    crate::generate::city::write_city(12_000, false, &mut city).unwrap();
    let last = String::from_utf8_lossy(&city)
        .lines()
        .last()
        .unwrap()
        .to_owned();
    city.extend(format!("{}{last}\n", "long".repeat(3000)).bytes());
    folder.write("city.csv", city);
    crate::generate::city_feed::write_city_feed(40_000, &folder.path("feed")).unwrap();
    folder.run(&["ingest", "city.csv", "--gtfs", "feed"]).ok();
    assert_eq!(integrity_check(&folder), "ok");
    folder.run(&["verify"]).ok();
}

#[test]
fn any_changed_byte_that_sqlite_calls_corrupt_is_exit_4() {
    let folder = rich();
    let sound = folder.read("trips.db");
    let mut random = fastrand::Rng::with_seed(11);
    let mut corrupt = 0;
    for round in 0..160 {
        // Most of a page is values, which the seal covers. Its layout is in its first bytes.
        let at = match round % 8 {
            0 => random.usize(..120),
            1 => random.usize(..sound.len()),
            _ => PAGE * random.usize(1..sound.len() / PAGE) + random.usize(..14),
        };
        let mut bytes = sound.clone();
        bytes[at] ^= 1 << random.u8(..8);
        corrupt += usize::from(is_corrupt_to_both(&folder, &bytes, &format!("byte {at}")));
    }
    assert!(corrupt > 80, "only {corrupt} changes were damage");
}

#[test]
fn damage_that_leaves_every_value_as_it_was_is_exit_4() {
    let folder = rich();
    let sound = folder.read("trips.db");
    let root = |table: &str| {
        let query = format!("SELECT rootpage FROM sqlite_schema WHERE name = '{table}'");
        PAGE * (folder.select::<usize>(&query) - 1)
    };
    let changes = [
        (4103, "fragments in the second page"),
        (107, "fragments in the schema"),
        (root("trips") + 7, "fragments in an inner page"),
        (root("gtfs_agency") + 7, "fragments in a leaf"),
        (root("gtfs_agency") + 6, "the start of a leaf's cells"),
        (root("gtfs_agency") + 2, "a leaf's first free block"),
        (root("flags") + 7, "fragments in a table with no rowid"),
    ];
    for (at, change) in changes {
        let mut bytes = sound.clone();
        bytes[at] ^= 1;
        assert!(is_corrupt_to_both(&folder, &bytes, change), "{change}");
    }
}

/// SQLite looks for these in some files and not in others, by the order in which it happens to hold their views.
#[test]
fn a_page_that_is_not_accounted_for_is_exit_4() {
    let folder = rich();
    let sound = folder.read("trips.db");
    let with_word = |mut bytes: Vec<u8>, at: usize, word: usize| {
        bytes[at..at + 4].copy_from_slice(&(word as u32).to_be_bytes());
        bytes
    };
    let longer = [sound.clone(), vec![0; PAGE]].concat();
    for damaged in [
        with_word(longer, 28, sound.len() / PAGE + 1),
        with_word(sound.clone(), 32, 5),
        with_word(sound.clone(), 36, 1),
        with_word(sound, 64, 1),
    ] {
        folder.write("trips.db", damaged);
        folder.run(&["verify"]).fails(4, &["damaged"]);
    }
}

#[test]
fn a_value_that_its_column_forbids_is_exit_4_though_sealed_anew() {
    for (table, edit) in [
        ("gtfs_agency", "UPDATE gtfs_agency SET source_line = 'two'"),
        ("gtfs_agency", "UPDATE gtfs_agency SET source_line = NULL"),
        ("notes", "UPDATE notes SET note = x'00'"),
        (
            "trips",
            "UPDATE trips SET status = 'excused' WHERE row_id = 1",
        ),
        ("flags", "UPDATE flags SET severity = 'mild'"),
    ] {
        let folder = rich();
        let definition: String = folder.select(&format!(
            "SELECT sql FROM sqlite_schema WHERE name = '{table}'"
        ));
        let define = |sql: &str| {
            let sql = sql.replace('\'', "''");
            folder.edit(&format!(
                "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = '{sql}' WHERE name = '{table}'"
            ));
        };
        let lax = definition.replace("STRICT,", "").replace("STRICT", "");
        define(&lax.replace("NOT NULL", ""));
        folder.edit(&format!("PRAGMA ignore_check_constraints = ON; {edit}"));
        define(&definition);
        seal_anew(&folder);
        assert_ne!(integrity_check(&folder), "ok", "{edit}");
        folder.run(&["verify"]).fails(4, &[table]);
    }
}
