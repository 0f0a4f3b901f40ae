//! The dates that an export may cover, where it cannot be read as one.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;

use crate::ingest::options::ReadOptions;
use crate::ingest::parse::date::{DateOrder, WrittenDate};
use crate::ingest::parse::time::time;
use crate::ingest::read::input::Input;
use crate::model::day::{DateRange, Day};

const ORDERS: [DateOrder; 2] = [DateOrder::Dmy, DateOrder::Mdy];

/// The dates in its cells under one order of day and month.
#[derive(Default)]
struct Reading {
    days: BTreeSet<Day>,
    has_impossible_date: bool,
}

/// Every date in any cell, read in each order that the file allows. `None` where it could be any.
pub fn covered_dates(path: &Path, options: &ReadOptions) -> Option<Vec<DateRange>> {
    let input = Input::open(path).ok()?;
    let container = options.open(&input, None).ok()?;
    let mut readings: [Reading; 2] = Default::default();
    let mut has_figures = false;
    for part in &container.parts {
        let heads = container.heads(part).ok()?;
        let widths = heads.iter().map(|head| {
            let widths = head.records.records().map(|record| record.width());
            (widths.max().unwrap_or(0), head.delimiter)
        });
        let (width, delimiter) = widths.max()?;
        let streamed = container.stream(part, delimiter, width, &mut |batch| {
            for cell in batch.records().flat_map(|record| record.cells()) {
                has_figures |= cell.contains(|c: char| c.is_ascii_digit());
                if let Some(date) = time(cell).and_then(|time| time.date) {
                    note(&mut readings, date);
                }
            }
            ControlFlow::Continue(())
        });
        streamed.ok()?;
    }
    let is_garbled = readings.iter().all(|reading| reading.has_impossible_date);
    let possible = readings
        .into_iter()
        .filter(|reading| is_garbled || !reading.has_impossible_date);
    let days: BTreeSet<Day> = possible.flat_map(|reading| reading.days).collect();
    // A header alone covers no date.
    (!days.is_empty() || !has_figures).then(|| DateRange::runs(days))
}

fn note(readings: &mut [Reading; 2], date: WrittenDate) {
    for (reading, order) in readings.iter_mut().zip(ORDERS) {
        match date.in_order(order) {
            Some(day) => _ = reading.days.insert(day),
            None => reading.has_impossible_date = true,
        }
    }
}
