//! The tables of counts by route and day.

use rusqlite::Connection;

use crate::store::proof::mismatch::{Proved, mismatch, require};
use crate::store::proof::scan::each_row;

/// `table` holds exactly the `derived` rows. Its `columns` follow the two of the key.
pub fn check_table<const N: usize>(
    connection: &Connection,
    table: &str,
    columns: &str,
    mut derived: impl Iterator<Item = [i64; N]>,
) -> Proved {
    let key = |row: [i64; N]| format!("route_no {} on day_no {}", row[0], row[1]);
    each_row(
        connection,
        table,
        &format!("route_no, day_no, {columns}"),
        |row| {
            let mut stated = [0; N];
            for (column, value) in stated.iter_mut().enumerate() {
                *value = row.get(column)?;
            }
            require!(
                derived.next() == Some(stated),
                table,
                "the counts up to {} are not those of trips",
                key(stated)
            );
            Ok(())
        },
    )?;
    match derived.next() {
        Some(row) => mismatch!(table, "{} is missing", key(row)),
        None => Ok(()),
    }
}
