//! Gathers a sheet's cells into rows, and gives a merged cell's value to each of its rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use calamine::Dimensions;
use rust_xlsxwriter::utility::column_number_to_name;

use super::outline::Outline;
use crate::ingest::read::batch::{Batch, Take};
use crate::ingest::read::limits::{
    MAX_CELLS_PER_WRITTEN, MAX_COLUMNS, MAX_RECORD_BYTES, is_too_sparse,
};

/// Text that costs as much to read as a cell does.
const BYTES_PER_CELL: usize = 8;

pub struct Rows<'a, 'b> {
    outline: &'a Outline,
    batch_bytes: usize,
    take: &'a mut Take<'b>,
    batch: Batch,
    /// From 0.
    row: u32,
    cells: Vec<String>,
    row_bytes: usize,
    /// Merged cells that have not begun, the topmost last.
    waiting: Vec<Dimensions>,
    /// Those that have, by column.
    open: BTreeMap<u32, Merged>,
    hidden_count: u64,
    /// The cells that the sheet has given, and what its rows have come to.
    written: u64,
    spanned: u64,
}

struct Merged {
    last_row: u32,
    text: String,
}

impl<'a, 'b> Rows<'a, 'b> {
    pub fn new(outline: &'a Outline, batch_bytes: usize, take: &'a mut Take<'b>) -> Self {
        let mut waiting = outline.merged.clone();
        waiting
            .retain(|range| range.start.0 < range.end.0 && (range.start.1 as usize) < MAX_COLUMNS);
        waiting.sort_by_key(|range| Reverse(range.start));
        Self {
            outline,
            batch_bytes,
            take,
            batch: Batch::default(),
            row: 0,
            cells: Vec::new(),
            row_bytes: 0,
            waiting,
            open: BTreeMap::new(),
            hidden_count: 0,
            written: 0,
            spanned: 0,
        }
    }

    /// Cells must come in the order of their rows.
    pub fn add(
        &mut self,
        (row, column): (u32, u32),
        text: String,
    ) -> Result<ControlFlow<()>, String> {
        if row < self.row {
            return Err("the workbook cannot be read (its rows are out of order). Save it again as .xlsx or CSV.".into());
        }
        while self.row < row.min(1 << 24) {
            self.end_row()?;
            if self.batch.bytes() > self.batch_bytes
                && (self.take)(std::mem::take(&mut self.batch)).is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        self.written += 1;
        self.set(column as usize, text).map(ControlFlow::Continue)
    }

    /// Gives the number of hidden rows that held anything.
    pub fn finish(mut self) -> Result<u64, String> {
        self.end_row()?;
        let _ = (self.take)(self.batch);
        Ok(self.hidden_count)
    }

    fn set(&mut self, column: usize, text: String) -> Result<(), String> {
        self.row_bytes += text.len();
        if column >= MAX_COLUMNS || self.row_bytes > MAX_RECORD_BYTES {
            return Err(format!(
                "row {} is past the limit of {MAX_COLUMNS} columns or {} MiB. Clear the stray cells.",
                self.row + 1,
                MAX_RECORD_BYTES >> 20
            ));
        }
        self.cells
            .resize(self.cells.len().max(column + 1), String::new());
        self.cells[column] = text;
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), String> {
        let row = self.row;
        // A row with nothing of its own is only the lower half of the one above.
        if !self.cells.is_empty() {
            let mut open = std::mem::take(&mut self.open);
            open.retain(|_, merged| merged.last_row >= row);
            for (&column, merged) in &open {
                self.set(column as usize, merged.text.clone())?;
            }
            self.open = open;
            let hidden = &self.outline.hidden_rows;
            let next = hidden.get(hidden.partition_point(|rows| rows.end <= row));
            self.hidden_count += u64::from(next.is_some_and(|rows| rows.contains(&row)));
        }
        while let Some(range) = self.waiting.pop_if(|range| range.start.0 <= row) {
            let text = self
                .cells
                .get(range.start.1 as usize)
                .cloned()
                .unwrap_or_default();
            self.open.insert(
                range.start.1,
                Merged {
                    last_row: range.end.0,
                    text,
                },
            );
        }
        self.spanned += (self.cells.len() + self.row_bytes / BYTES_PER_CELL) as u64;
        if is_too_sparse(self.spanned, self.written) {
            return Err(format!(
                "by row {}, which ends in column {}, its rows are past the limit of {MAX_CELLS_PER_WRITTEN} times \
                 the size of their filled cells. Clear any stray cells far to the right, and any very long ones.",
                row + 1,
                column_number_to_name(self.cells.len().saturating_sub(1) as u16)
            ));
        }
        self.batch.push_sheet_row(row + 1, &self.cells);
        self.cells.clear();
        self.row += 1;
        self.row_bytes = 0;
        Ok(())
    }
}
