//! Columns by their headings, and their cells.

use std::cell::Cell;

use crate::ingest::parse::is_null_marker;
use crate::ingest::read::batch::Record;
use crate::model::id::squash;

/// In its headings, case and punctuation do not count.
pub struct Header {
    headings: Vec<String>,
    /// By column.
    was_found: Vec<Cell<bool>>,
}

impl Header {
    pub fn of(record: Record<'_>) -> Self {
        let plain = |heading| {
            let squashed = squash(heading);
            squashed
                .strip_prefix("entity")
                .unwrap_or(&squashed)
                .to_owned()
        };
        Self {
            headings: record.cells().map(plain).collect(),
            was_found: vec![Cell::new(false); record.width()],
        }
    }

    pub fn place(&self, name: &str) -> Option<usize> {
        let name = squash(name);
        let name = name.strip_prefix("entity").unwrap_or(&name);
        let place = self.headings.iter().position(|heading| heading == name)?;
        self.was_found[place].set(true);
        Some(place)
    }

    pub fn was_found(&self, place: usize) -> bool {
        self.was_found[place].get()
    }

    pub fn first(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.place(name))
    }
}

/// Empty where there is no such column, or it says "nothing".
pub fn cell(record: Record<'_>, column: Option<usize>) -> &str {
    let text = column.map(|column| record.cell(column));
    text.filter(|text| !is_null_marker(text))
        .unwrap_or_default()
}
