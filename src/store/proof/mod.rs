//! Proves that whatever a sealed file derives from its rows does follow from them.
//!
//! Anyone can edit a file and seal it anew, so the seal alone would let a cache or a look-up disagree with the
//! rows that an auditor reads. Large tables are read from their pages, in little memory. The rules for small ones
//! are the queries of `sql/proof/`, which give a row for each mismatch.

mod contract;
pub mod definitions;
mod feed;
pub mod mismatch;
pub mod scan;
pub mod soundness;
pub mod trips;
mod visits;

use rusqlite::Connection;

use self::mismatch::Proved;
use self::scan::{Contents, find_nothing, side_by_side};
use super::sql;

/// The file's definitions and pages must have been checked.
pub fn check(contents: &Contents<'_>, [first, second]: [&mut Connection; 2]) -> Proved {
    for connection in [&first, &second] {
        // A reader may have nowhere to write.
        connection.pragma_update(None, "temp_store", "MEMORY")?;
    }
    let (export, small_tables) = side_by_side(
        [first, second],
        |connection| trips::check(contents, connection),
        |connection| {
            let queries = [
                sql!("proof/repeats.sql"),
                sql!("proof/route_labels.sql"),
                sql!("proof/sources.sql"),
                sql!("proof/meta.sql"),
            ];
            if contents.meta.count("format_version") == 1 {
                find_nothing(connection, &[sql!("proof/stop_rows.sql")])?;
                return find_nothing(connection, &queries);
            }
            find_nothing(connection, &[sql!("proof/trip_links.sql")])?;
            find_nothing(connection, &queries)?;
            find_nothing(connection, &[sql!("proof/archives.sql")])
        },
    );
    let export = export?;
    small_tables?;
    visits::check(contents, first, &export)?;
    feed::check(contents, [first, second], export)?;
    contract::check(first, contents.meta)
}
