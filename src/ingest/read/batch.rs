//! Records in bulk: one string and the places of its cells, so that a row allocates nothing.

use std::ops::{ControlFlow, Range};

use crate::model::id::trim;

/// Takes each batch of a table, and may break off.
pub type Take<'a> = dyn FnMut(Batch) -> ControlFlow<()> + 'a;

/// How large a batch grows where the source has no blocks of its own.
pub const BATCH_BYTES: usize = 1 << 18;

/// The line of a header that is not one of the file's own lines.
pub const NO_LINE: u32 = 0;

#[derive(Debug, Default)]
pub struct Batch {
    pub(super) text: String,
    pub(super) cells: Vec<Range<u32>>,
    pub(super) entries: Vec<Entry>,
    pub(super) is_sheet: bool,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub line: u32,
    pub cells: Range<u32>,
    pub open_quote: bool,
}

impl Batch {
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.entries.iter().map(|entry| Record {
            line: entry.line,
            open_quote: entry.open_quote,
            in_sheet: self.is_sheet,
            text: &self.text,
            cells: &self.cells[entry.cells.start as usize..entry.cells.end as usize],
        })
    }

    /// A header for a table that has none: `1`, `2`, `3` and so on.
    pub fn numbered_header(width: usize) -> Self {
        let names: Vec<String> = (1..=width).map(|column| column.to_string()).collect();
        let mut header = Self::default();
        header.push_row(NO_LINE, &names, false);
        header
    }

    /// Roughly.
    pub(super) fn bytes(&self) -> usize {
        self.text.len() + self.cells.len() + self.entries.len()
    }

    pub(super) fn push_sheet_row(&mut self, line: u32, cells: &[String]) {
        self.is_sheet = true;
        self.push_row(line, cells, false);
    }

    pub(super) fn push_row(&mut self, line: u32, cells: &[String], open_quote: bool) {
        for cell in cells {
            self.push_cell(|text| *text += cell);
        }
        self.end_row(line, open_quote);
    }

    #[inline]
    pub(super) fn push_cell(&mut self, write: impl FnOnce(&mut String)) {
        let start = self.text.len() as u32;
        write(&mut self.text);
        self.cells.push(start..self.text.len() as u32);
    }

    /// Its cells are those since the last row's.
    pub(super) fn end_row(&mut self, line: u32, open_quote: bool) {
        let first = self.entries.last().map_or(0, |last| last.cells.end);
        self.entries.push(Entry {
            line,
            cells: first..self.cells.len() as u32,
            open_quote,
        });
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Record<'a> {
    /// The line on which it starts, from 1.
    pub line: u32,
    /// A quote was opened and never closed; the cells are this line's, split as if it had no quotes.
    pub open_quote: bool,
    /// Its cells cannot have shifted, however few or many they are.
    pub in_sheet: bool,
    text: &'a str,
    cells: &'a [Range<u32>],
}

impl<'a> Record<'a> {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The cell, trimmed; empty past the record's end.
    #[inline]
    pub fn cell(&self, column: usize) -> &'a str {
        let text = self
            .cells
            .get(column)
            .and_then(|cell| self.text.get(cell.start as usize..cell.end as usize));
        trim(text.unwrap_or_default())
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> {
        (0..self.width()).map(move |column| self.cell(column))
    }

    /// The cells joined by commas, without empty ones at the end.
    pub fn joined(self) -> String {
        self.cells()
            .collect::<Vec<_>>()
            .join(",")
            .trim_end_matches(',')
            .to_owned()
    }
}
