//! Tells a table's rows from its header and titles by what their cells hold, where no profile can.

use std::collections::BTreeMap;

use crate::ingest::parse::number;
use crate::ingest::parse::time::{has_clock, time};
use crate::ingest::read::batch::{Batch, Record};

/// Enough to tell what a table looks like.
pub const ROWS_SAMPLED: usize = 1000;

/// A header has no times, and few numbers or dates.
pub fn is_data(record: &Record<'_>) -> bool {
    let filled = || record.cells().filter(|cell| !cell.is_empty());
    let values = filled().filter(|cell| number::decimal(cell).is_some() || time(cell).is_some());
    let (clocks, numbers): (Vec<_>, Vec<_>) = values.partition(|cell| has_clock(cell));
    let count = clocks.len() + numbers.len();
    count >= 2 && (!clocks.is_empty() || 3 * count >= filled().count())
}

/// The most cells that a tenth of its rows have; 0 if it has none.
pub fn usual_width(head: &Batch) -> usize {
    let mut rows_by_width: BTreeMap<usize, u32> = BTreeMap::new();
    for record in head.records().take(ROWS_SAMPLED).filter(is_data) {
        *rows_by_width.entry(record.width()).or_default() += 1;
    }
    // Some programs leave off a row's last cells where they are empty.
    let rows: u32 = rows_by_width.values().sum();
    rows_by_width
        .into_iter()
        .rfind(|(_, count)| 10 * count >= rows)
        .map_or(0, |(width, _)| width)
}

/// The cells of the first rows below `header_line`.
pub fn sample(head: &Batch, header_line: u32) -> Vec<Vec<String>> {
    let rows = head
        .records()
        .filter(|record| record.line > header_line)
        .filter(is_data);
    rows.take(ROWS_SAMPLED)
        .map(|record| record.cells().map(Into::into).collect())
        .collect()
}
