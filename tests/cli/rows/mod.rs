//! A spoilt row never passes for a good one. The small files are in `tests/cases/rows/`.

mod dates;
mod statuses;
mod stops;
mod times;

use crate::support::{Folder, repo};

fn case(name: &str) -> String {
    repo(&format!("tests/cases/rows/{name}"))
}

fn case_text(name: &str) -> String {
    std::fs::read_to_string(case(name)).unwrap()
}

/// The ids of the rows that `code` keeps out of the figures, in the order of their lines.
fn flagged(folder: &Folder, code: &str) -> String {
    folder.select(&format!(
        "SELECT coalesce(group_concat(trip_id, ' '), '') FROM (
             SELECT DISTINCT trip_id FROM flags JOIN trips USING (row_id, trip_id)
             WHERE code = '{code}' AND status = 'flagged' ORDER BY source_line)"
    ))
}

/// The rows that are clean, flagged and cancelled.
fn counts(folder: &Folder) -> [u32; 3] {
    ["clean", "flagged", "cancelled"].map(|status| {
        folder.select(&format!(
            "SELECT count(*) FROM trips WHERE status = '{status}'"
        ))
    })
}
