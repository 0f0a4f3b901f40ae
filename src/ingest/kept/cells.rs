//! One export's kept cells, by line. A `Row` has no room for them.

use ecow::EcoString;
use foldhash::HashMap;

use super::choice::Chosen;
use crate::ingest::layout::cell_reader::unless_null;
use crate::ingest::parse::is_null_marker;
use crate::ingest::read::batch::Record;
use crate::model::kept::{MAX_VALUE_CHARS, MAX_VALUES, spelling, thousandths};
use crate::model::words::{number, quoted};

/// With fewer rows than this, a value to a row is no surprise.
const ROWS_TO_SUSPECT: usize = 30;

#[derive(Debug, Default)]
pub struct Cells {
    /// In order.
    lines: Vec<u32>,
    pub columns: Vec<Column>,
}

#[derive(Debug, Default)]
pub struct Column {
    pub name: String,
    /// The number of a value is its place plus one.
    pub spellings: Vec<String>,
    numbers: HashMap<EcoString, u32>,
    /// For each of the lines; 0 for none.
    pub by_line: Vec<u32>,
    /// The limit that it has passed.
    excess: Option<String>,
}

impl Column {
    #[inline]
    pub fn number(&mut self, cell: &str, line: u32) -> u32 {
        match self.numbers.get(cell) {
            Some(&number) => number,
            None => self.add(cell, line),
        }
    }

    fn add(&mut self, cell: &str, line: u32) -> u32 {
        if self.excess.is_none() && cell.chars().count() > MAX_VALUE_CHARS {
            self.excess = Some(format!(
                "on line {line} is longer than the limit of {MAX_VALUE_CHARS} characters"
            ));
        } else if self.excess.is_none() && self.spellings.len() == MAX_VALUES {
            self.excess = Some(format!(
                "has more than the limit of {} different values",
                number(MAX_VALUES as u64)
            ));
        }
        if self.excess.is_some() {
            return 0;
        }
        let spelling = spelling(cell);
        let is_blank = spelling.is_empty() || is_null_marker(cell);
        self.spellings.extend((!is_blank).then_some(spelling));
        let number = if is_blank {
            0
        } else {
            self.spellings.len() as u32
        };
        self.numbers.insert(cell.into(), number);
        number
    }

    /// Why it should not be kept.
    fn fault(&self, accepts_any_text: bool) -> Option<String> {
        let rows = self.by_line.len();
        let is_text = || {
            self.spellings
                .iter()
                .any(|value| thousandths(value).is_none())
        };
        let is_personal = !accepts_any_text
            && rows >= ROWS_TO_SUSPECT
            && 10 * self.spellings.len() > 9 * rows
            && is_text();
        self.excess.clone().or_else(|| {
            is_personal.then(|| {
                format!(
                    "has a different value on nearly every row ({} in {}), so it is an id or \
                     free text, and nothing can be grouped by it",
                    number(self.spellings.len() as u64),
                    number(rows as u64)
                )
            })
        })
    }
}

impl Cells {
    pub fn new<'a>(names: impl Iterator<Item = &'a String>) -> Self {
        let column = |name: &String| Column {
            name: name.clone(),
            ..Column::default()
        };
        Self {
            lines: Vec::new(),
            columns: names.map(column).collect(),
        }
    }

    /// Lines must come in order.
    #[inline]
    pub fn push<'a>(&mut self, line: u32, cells: impl Iterator<Item = &'a str>) {
        if !self.columns.is_empty() {
            self.lines.push(line);
            for (column, cell) in self.columns.iter_mut().zip(cells) {
                let number = column.number(cell, line);
                column.by_line.push(number);
            }
        }
    }

    /// A column at a time, so that its values stay in the processor's cache.
    pub fn read(&mut self, records: &[Record<'_>], chosen: &[Chosen], null: &[String]) {
        if !self.columns.is_empty() {
            self.lines.extend(records.iter().map(|record| record.line));
        }
        for (column, chosen) in self.columns.iter_mut().zip(chosen) {
            for record in records {
                let number =
                    column.number(unless_null(record.cell(chosen.column), null), record.line);
                column.by_line.push(number);
            }
        }
    }

    /// Gives each of the `lines` one value, unless the export has such a column of its own.
    pub fn add_constant(&mut self, name: &str, value: &str, lines: impl Iterator<Item = u32>) {
        if self.columns.is_empty() {
            self.lines = lines.collect();
            self.lines.sort_unstable();
        }
        if self.columns.iter().all(|column| column.name != name) {
            let mut column = Column {
                name: name.into(),
                ..Column::default()
            };
            column.by_line = vec![column.number(value, 0); self.lines.len()];
            self.columns.push(column);
        }
    }

    /// Where `line` is in each column. Most exports have a trip on every line, which needs no search.
    #[inline]
    pub fn place_of(&self, line: u32) -> Option<usize> {
        let (first, last) = (*self.lines.first()?, *self.lines.last()?);
        let at_most = line.checked_sub(first).filter(|_| line <= last)? as usize;
        let skipped = ((last - first) as usize + 1).saturating_sub(self.lines.len());
        if skipped == 0 {
            return Some(at_most);
        }
        let at_least = at_most.saturating_sub(skipped);
        let among = &self.lines[at_least..self.lines.len().min(at_most + 1)];
        Some(at_least + among.binary_search(&line).ok()?)
    }

    /// Drops the columns that should not be kept, and says why. `Err` is for one that the user asked for.
    pub fn drop_faulty(
        &mut self,
        chosen: &[Chosen],
        accepts_any_text: bool,
    ) -> Result<Vec<String>, String> {
        let mut notes = Vec::new();
        for (column, chosen) in std::mem::take(&mut self.columns).into_iter().zip(chosen) {
            let heading = quoted(&chosen.heading);
            match column.fault(accepts_any_text) {
                None if chosen.is_only_if_filled && column.spellings.is_empty() => {}
                None => self.columns.push(column),
                Some(fault) if chosen.is_asked_for => {
                    let otherwise = if column.excess.is_none() {
                        ", or pass --accept-faults"
                    } else {
                        ""
                    };
                    return Err(format!(
                        "column {heading} {fault}. Leave it out of --keep{otherwise}."
                    ));
                }
                Some(fault) => notes.push(format!("column {heading} {fault}")),
            }
        }
        Ok(notes)
    }
}
