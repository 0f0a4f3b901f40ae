//! Takes a feed over from an earlier sealed file.

use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::look_ups;
use crate::error::{Result, fail};
use crate::ingest::gtfs::bulk::{Bulk, Rows};
use crate::ingest::gtfs::delivery;
use crate::store::identifier;
use crate::store::open::Sealed;
use crate::store::seal::Table;

/// Copies the feed's own tables. The look-ups are made again, and what depends on the exports is left empty.
pub fn copy(earlier: &Sealed, path: &Path) -> Result<()> {
    let source = earlier.connect()?;
    let is_made_again =
        |name: &str| look_ups::TABLES.contains(&name) || delivery::TABLES.contains(&name);
    // An earlier format lacks some tables, which stay empty.
    let tables = Table::all(&source)?;
    let mut bulk = Bulk::open(path)?;
    for table in tables
        .iter()
        .filter(|table| table.name.starts_with("gtfs_") && !is_made_again(&table.name))
    {
        bulk.table(&table.name, |rows| copy_rows(&source, table, rows))?;
    }
    if !earlier.is_current() {
        fail!("{} changed while it was being read", earlier.path.display());
    }
    bulk.finish()?;
    look_ups::write(path)
}

fn copy_rows(earlier: &Connection, table: &Table, rows: &mut Rows<'_>) -> Result<()> {
    let query = format!(
        "SELECT {} FROM {} ORDER BY 1",
        table.columns.join(", "),
        identifier(&table.name)
    );
    let mut statement = earlier.prepare(&query)?;
    let mut found = statement.query([])?;
    while let Some(row) = found.next()? {
        rows.add_at(row.get(0)?, |record| {
            (1..table.columns.len()).fold(record, |record, column| match row.get_ref(column) {
                Ok(ValueRef::Integer(number)) => record.integer(number),
                Ok(ValueRef::Text(text)) => record.text(&String::from_utf8_lossy(text)),
                Ok(ValueRef::Blob(blob)) => record.blob(blob),
                _ => record.optional(None::<i64>),
            })
        })?;
    }
    Ok(())
}
