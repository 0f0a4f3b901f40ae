//! Where in a record a field or a test finds its cells, and how it reads them.

use std::borrow::Cow;

use super::profile::{Encoding, RowTest};
use crate::ingest::parse::is_null_marker;
use crate::ingest::parse::time::time;
use crate::ingest::read::batch::Record;
use crate::model::id::compare_folded;

#[derive(Debug, Clone, Default)]
pub enum Cells {
    #[default]
    Absent,
    Column(usize),
    Joined(Vec<usize>, String),
    Constant(String),
}

#[derive(Debug, Clone, Default)]
pub struct CellReader {
    pub cells: Cells,
    pub null: Vec<String>,
    pub date: Option<usize>,
    pub offset: Option<usize>,
    pub encoding: Option<Encoding>,
    pub pattern: Option<String>,
}

#[derive(Debug, Clone)]
pub struct BoundTest {
    pub column: usize,
    pub test: RowTest,
}

#[derive(Debug, Clone, Default)]
pub struct BoundStops {
    pub sequence: Option<usize>,
    pub starts_at: Option<u32>,
    pub scheduled_sequence: Option<usize>,
    pub pattern: Option<usize>,
    pub name: Option<usize>,
    pub timepoint: Option<BoundTest>,
    pub first: Option<BoundTest>,
    pub last: Option<BoundTest>,
    pub skipped: Option<BoundTest>,
    pub added: Option<BoundTest>,
}

pub fn unless_null<'a>(cell: &'a str, null: &[String]) -> &'a str {
    if null.iter().any(|marker| marker == cell) {
        ""
    } else {
        cell
    }
}

impl CellReader {
    pub fn plain_column(&self) -> Option<usize> {
        match self.cells {
            _ if !self.null.is_empty() || self.date.is_some() || self.offset.is_some() => None,
            Cells::Column(column) => Some(column),
            Cells::Absent | Cells::Joined(..) | Cells::Constant(_) => None,
        }
    }

    pub fn text<'a>(&'a self, record: Record<'a>) -> Cow<'a, str> {
        let cell = |column: usize| unless_null(record.cell(column), &self.null);
        let text: Cow<'a, str> = match &self.cells {
            Cells::Absent => "".into(),
            Cells::Column(column) => cell(*column).into(),
            Cells::Constant(value) => value.into(),
            // Half an id is no id.
            Cells::Joined(columns, _) if columns.iter().any(|&column| cell(column).is_empty()) => {
                "".into()
            }
            Cells::Joined(columns, with) => columns
                .iter()
                .map(|&column| cell(column))
                .collect::<Vec<_>>()
                .join(with)
                .into(),
        };
        if (self.date.is_none() && self.offset.is_none()) || is_null_marker(&text) {
            return text;
        }
        // A workbook's date cell comes with a midnight on it.
        let is_dated = || time(&text).is_some_and(|time| time.date.is_some());
        let date = self
            .date
            .filter(|_| self.encoding.is_some() || !is_dated())
            .map_or("", cell)
            .trim_end_matches("T00:00:00");
        format!("{date} {text} {}", self.offset.map_or("", cell))
            .trim()
            .to_owned()
            .into()
    }
}

impl BoundTest {
    pub fn passes(&self, record: Record<'_>, null: &[String]) -> bool {
        let cell = Some(unless_null(record.cell(self.column), null))
            .filter(|cell| !is_null_marker(cell))
            .unwrap_or("");
        let among = |values: &[String]| {
            values.iter().any(|value| {
                compare_folded(value, cell).is_eq() || value == record.cell(self.column)
            })
        };
        let starts = |start: &String| {
            cell.get(..start.len())
                .is_some_and(|own| compare_folded(own, start).is_eq())
        };
        if self.test.is_not.is_empty() {
            among(&self.test.is) || self.test.starts_with.iter().any(starts)
        } else {
            !among(&self.test.is_not)
        }
    }
}
