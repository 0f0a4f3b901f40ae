//! The tables of the kept columns.

use std::io;

use rusqlite::Connection;

use crate::error::Result;
use crate::ingest::kept::values::Kept;
use crate::model::kept::{MAX_COLUMNS, thousandths};
use crate::store::insert;
use crate::store::pages::write::{Record, TableWriter};

/// `kept_trips`, straight to pages.
pub fn write_rows(kept: &Kept, mut table: TableWriter<'_>) -> io::Result<()> {
    let mut record = Record::default();
    for place in 0..kept
        .columns
        .first()
        .map_or(0, |column| column.value_nos.len())
    {
        record.start();
        for column in 0..MAX_COLUMNS {
            record.optional(
                kept.columns
                    .get(column)
                    .map(|column| column.value_nos[place])
                    .filter(|&number| number != 0),
            );
        }
        table.push(place as i64 + 1, &record)?;
    }
    table.finish()
}

pub fn write_tables(kept: &Kept, connection: &Connection) -> Result<()> {
    let numbered = || (1_u32..).zip(&kept.columns);
    let columns = numbered().map(|(number, column)| {
        (
            number,
            &column.name,
            column.lookup_key.map(|key| key.name()),
        )
    });
    insert(connection, "kept_columns", columns)?;
    let values = numbered().flat_map(|(number, column)| {
        (column.first_value_no..)
            .zip(&column.values)
            .map(move |(value_no, value)| (value_no, number, value, thousandths(value)))
    });
    insert(connection, "kept_values", values)?;
    let entries = kept.entries.iter().map(|entry| {
        let [first, last] =
            [entry.first_date, entry.last_date].map(|day| day.map(|day| day.to_string()));
        (
            entry.source,
            entry.line,
            &entry.name,
            entry.key.name(),
            &entry.subject,
            first,
            last,
            &entry.value,
        )
    });
    insert(connection, "lookups", entries)
}
