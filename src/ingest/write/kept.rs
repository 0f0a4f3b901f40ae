//! The tables of the kept columns.

use std::io;

use rusqlite::Connection;

use super::batches::{self, ROWS_PER_TASK};
use crate::error::Result;
use crate::ingest::kept::values::Kept;
use crate::model::kept::{MAX_COLUMNS, thousandths};
use crate::store::insert;
use crate::store::pages::write::TableWriter;

/// `kept_trips`, straight to pages.
pub fn write_rows(kept: &Kept, table: TableWriter<'_>) -> io::Result<()> {
    let row_count = kept
        .columns
        .first()
        .map_or(0, |column| column.value_nos.len());
    batches::write(table, row_count, ROWS_PER_TASK, |places, encoded| {
        for place in places {
            let record = encoded.start(place as i64 + 1);
            for number in kept.values_of(place as u32) {
                record.optional((number != 0).then_some(number));
            }
            record.nulls(MAX_COLUMNS - kept.columns.len());
        }
        Ok(())
    })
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
