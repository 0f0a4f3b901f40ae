//! Columns by their headings, and their cells.

use crate::ingest::parse::is_null_marker;
use crate::ingest::read::batch::Record;
use crate::model::id::squash;

/// In its headings, case and punctuation do not count.
pub struct Header(Vec<String>);

impl Header {
    pub fn of(record: Record<'_>) -> Self {
        let plain = |heading| {
            let squashed = squash(heading);
            squashed
                .strip_prefix("entity")
                .unwrap_or(&squashed)
                .to_owned()
        };
        Self(record.cells().map(plain).collect())
    }

    pub fn place(&self, name: &str) -> Option<usize> {
        let name = squash(name);
        let name = name.strip_prefix("entity").unwrap_or(&name);
        self.0.iter().position(|heading| heading == name)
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
