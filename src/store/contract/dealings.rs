//! The tables `waivers` and `ledger`. A file before format 3 has neither.

use rusqlite::Connection;

use crate::error::Result;
use crate::model::contract::dealings::{Entry, EntryKind};
use crate::model::day::Day;
use crate::store::row;
use crate::store::rows;

/// Which of them a file has, so that a query can leave out the rest.
#[derive(Debug, Default)]
pub struct Dealings {
    pub has_waivers: bool,
    pub has_claims: bool,
    /// Of each line of the ledger.
    pub entry_dates: Vec<Day>,
    pub first_payment: Option<Day>,
}

impl Dealings {
    pub fn read(connection: &Connection) -> Result<Self> {
        if !connection.table_exists(None, "waivers")? {
            return Ok(Self::default());
        }
        let statuses: Vec<String> = rows(
            connection,
            "SELECT DISTINCT status FROM waivers",
            [],
            |row| row.get(0),
        )?;
        let entries = entries(connection)?;
        let payments = entries.iter().filter(|entry| entry.kind == EntryKind::Paid);
        Ok(Self {
            has_waivers: !statuses.is_empty(),
            has_claims: statuses.iter().any(|status| status == "claimed"),
            first_payment: payments.map(|entry| entry.date).min(),
            entry_dates: entries.iter().map(|entry| entry.date).collect(),
        })
    }
}

pub fn entries(connection: &Connection) -> Result<Vec<Entry>> {
    let query = "SELECT *, source_id AS source, source_line AS line FROM ledger ORDER BY source_id, source_line";
    Ok(rows(connection, query, [], row::read)?)
}
