//! The kept columns of a sealed file, and its look-ups. A file of format 1 has neither table.

use rusqlite::Connection;
use serde::Deserialize;

use super::statement::named;
use super::{rows, sql};
use crate::model::day::Day;
use crate::model::kept::MAX_COLUMNS;
use crate::model::lookup::{Entry, LookupKey};
use crate::store::row;

/// The columns of `kept_trips`.
pub const SLOTS: [&str; MAX_COLUMNS] = [
    "kept_1", "kept_2", "kept_3", "kept_4", "kept_5", "kept_6", "kept_7", "kept_8", "kept_9",
    "kept_10", "kept_11", "kept_12", "kept_13", "kept_14", "kept_15", "kept_16",
];

#[derive(Debug, Clone, Deserialize)]
pub struct KeptColumn {
    /// From 1.
    #[serde(rename = "column_no")]
    pub number: usize,
    pub name: String,
    /// `None` where the exports give it.
    pub lookup_key: Option<LookupKey>,
    pub value_count: u64,
    /// Its first value that is not a number.
    pub first_text: Option<String>,
}

impl KeptColumn {
    pub fn read_all(connection: &Connection) -> rusqlite::Result<Vec<Self>> {
        if !connection.table_exists(None, "kept_columns")? {
            return Ok(Vec::new());
        }
        rows(
            connection,
            sql!("scope/kept_columns.sql").text,
            [],
            row::read,
        )
    }

    /// The seal check proves that there is one.
    pub fn slot(&self) -> &'static str {
        SLOTS[self.number - 1]
    }

    pub fn is_number(&self) -> bool {
        self.value_count > 0 && self.first_text.is_none()
    }
}

pub fn lookup_entries(connection: &Connection) -> rusqlite::Result<Vec<Entry>> {
    rows(
        connection,
        "SELECT * FROM lookups ORDER BY source_id, source_line, name",
        [],
        |row| {
            let date = |column| {
                Ok::<_, rusqlite::Error>(
                    row.get_ref(column)?.as_str_or_null()?.and_then(Day::parse),
                )
            };
            Ok(Entry {
                source: row.get("source_id")?,
                line: row.get("source_line")?,
                name: row.get("name")?,
                key: named(row, "lookup_key", LookupKey::from_name)?,
                subject: row.get("subject")?,
                first_date: date("first_date")?,
                last_date: date("last_date")?,
                value: row.get("value")?,
            })
        },
    )
}
