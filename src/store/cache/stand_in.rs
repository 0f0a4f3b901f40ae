//! Sums that Rust has made, as the tables of a `WITH` clause.

use std::fmt::Write;

use serde::Serialize;

use crate::store::statement::Parameter;

/// What takes the place of the SQL that would make the same tables from the rows.
#[derive(Default)]
pub struct StandIn {
    tables: Vec<String>,
    json: String,
}

impl StandIn {
    /// Each of `rows` must serialize as a list, in the order of `columns`.
    pub fn with_table<'a>(
        mut self,
        name: &str,
        columns: impl IntoIterator<Item = &'a str>,
        rows: &[impl Serialize],
    ) -> Self {
        let cells: Vec<String> = (0..)
            .zip(columns)
            .map(|(place, column)| format!("value ->> {place} AS {column}"))
            .collect();
        let place = self.tables.len();
        self.tables.push(format!(
            "{name} AS MATERIALIZED (SELECT {} FROM jsonb_each(:cached, '$[{place}]'))",
            cells.join(", ")
        ));
        let separator = if place == 0 { "" } else { "," };
        let rows = serde_json::to_string(rows).unwrap_or_default();
        let _ = write!(self.json, "{separator}{rows}");
        self
    }

    pub fn sql(&self) -> String {
        self.tables.join(", ")
    }

    pub fn parameter(&self) -> Parameter {
        (":cached", format!("[{}]", self.json).into())
    }
}
