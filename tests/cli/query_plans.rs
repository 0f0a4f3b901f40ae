//! A full scan where a look-up belongs fails here, with no timer.

use crate::support::{Folder, repo};

/// The queries that are meant to read a whole table, and that table.
const WHOLE: [(&str, &str); 6] = [
    ("routes.sql", "SCAN routes"),
    ("unplaced.sql", "SCAN unplaced"),
    ("exceptions.sql", "SCAN exceptions"),
    ("notes.sql", "SCAN n"),
    ("skipped_lines.sql", "SCAN"),
    ("standing_trips.sql", "SCAN trips"),
];

#[test]
fn look_ups_use_keys() {
    let folder = Folder::sample();
    let connection = rusqlite::Connection::open(folder.unlock()).unwrap();
    let mut searches = 0;
    for file in std::fs::read_dir(repo("sql/read"))
        .unwrap()
        .map(Result::unwrap)
    {
        let mut explain = connection
            .prepare(&format!(
                "EXPLAIN QUERY PLAN {}",
                std::fs::read_to_string(file.path()).unwrap()
            ))
            .unwrap();
        for step in explain
            .raw_query()
            .mapped(|row| row.get::<_, String>(3))
            .map(Result::unwrap)
        {
            let is_meant = WHOLE
                .iter()
                .any(|(name, scan)| file.file_name() == *name && step.starts_with(scan));
            assert!(
                is_meant || !(step.starts_with("SCAN") || step.contains("AUTOMATIC")),
                "{:?}: {step}",
                file.file_name()
            );
            searches += usize::from(step.starts_with("SEARCH"));
        }
    }
    assert!(searches >= 10);
}
