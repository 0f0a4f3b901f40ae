//! A small table that is sealed beside the exports, such as exceptions or a look-up. One bad line stops ingest.

mod dates;

use std::ops::ControlFlow;

pub use self::dates::{DATE_COLUMNS, Dates};
use super::parse::is_total_word;
use super::parse::number::decimal;
use super::read::batch::Record;
use super::read::container::Container;
use super::read::input::Input;
use super::read::limits::MAX_LINES_ABOVE_HEADER;
use super::read::workbook::cell::UNCALCULATED;
use crate::error::Result;
use crate::model::words::{list, number};

pub struct Expected {
    /// In the plural, for messages.
    pub rows_are: &'static str,
    pub max_rows: usize,
    pub is_header: fn(Record<'_>) -> bool,
    /// The message for a file that has none.
    pub without_header: &'static str,
}

pub struct SideTable {
    pub header_line: u32,
    pub header: Vec<String>,
    pub rows: Vec<Line>,
    has_other_text: bool,
}

/// What a file holds besides what is sealed, as its source's `how_read` records it.
#[derive(serde::Serialize)]
pub struct Unread {
    pub unused_columns: Vec<String>,
    /// A title, a cell under no heading, or another sheet.
    has_other_text: bool,
}

pub struct Line {
    pub line: u32,
    cells: Vec<String>,
}

impl Line {
    /// Empty for a column that the table lacks.
    pub fn cell(&self, place: Option<usize>) -> &str {
        place
            .and_then(|place| self.cells.get(place))
            .map_or("", String::as_str)
    }
}

impl SideTable {
    pub fn unread(&self, is_read: impl Fn(usize) -> bool) -> Unread {
        let columns = self.header.iter().enumerate();
        let unused = columns.filter(|&(place, heading)| !heading.is_empty() && !is_read(place));
        Unread {
            unused_columns: unused.map(|(_, heading)| heading.clone()).collect(),
            has_other_text: self.has_other_text,
        }
    }

    pub fn read(input: &Input, expected: &Expected) -> Result<Self> {
        let container = Container::open(input, None)?;
        let parts = container
            .parts
            .iter()
            .map(|part| Ok((part, container.heads(part)?)))
            .collect::<Result<Vec<_>>>()?;
        let tables = parts.iter().filter_map(|(part, heads)| {
            heads.iter().find_map(|head| {
                let header = head
                    .records
                    .records()
                    .find(|&record| (expected.is_header)(record))?;
                Some((*part, head.delimiter, header))
            })
        });
        let (part, delimiter, header) = match tables.collect::<Vec<_>>()[..] {
            [] => return Err(input.problem(expected.without_header)),
            [only] => only,
            ref several => {
                let names = list(several.iter().map(|table| container.describe(table.0)), 20);
                return Err(input.problem(format!(
                    "{names} each hold {}. Put them in one table, or in a file each.",
                    expected.rows_are
                )));
            }
        };
        let cells = |record: Record<'_>| record.cells().map(String::from).collect();
        let mut rows = Vec::new();
        let mut problem = None;
        let mut has_other_text = container
            .parts
            .iter()
            .any(|other| other != part && !container.is_blank(other, MAX_LINES_ABOVE_HEADER));
        container.stream(part, delimiter, header.width(), &mut |batch| {
            for record in batch
                .records()
                .filter(|record| record.line != header.line && !record.joined().is_empty())
            {
                let is_no_entry = record.line < header.line || is_footer(record);
                let mut cells_and_headings = record.cells().zip(header.cells());
                has_other_text |= is_no_entry
                    || cells_and_headings
                        .any(|(cell, heading)| heading.is_empty() && !cell.is_empty());
                if is_no_entry {
                    continue;
                }
                if let Some(why) = expected.fault(record, header.width(), rows.len()) {
                    problem = Some(input.problem(format!("line {}: {why}", record.line)));
                    return ControlFlow::Break(());
                }
                rows.push(Line {
                    line: record.line,
                    cells: cells(record),
                });
            }
            ControlFlow::Continue(())
        })?;
        problem.map_or(
            Ok(Self {
                header_line: header.line,
                header: cells(header),
                rows,
                has_other_text,
            }),
            Err,
        )
    }
}

/// A line of totals, or the mark that ends a table copied from a chat.
fn is_footer(record: Record<'_>) -> bool {
    let mut filled = record.cells().filter(|cell| !cell.is_empty());
    let is_label = |cell: &str| cell == "```" || is_total_word(cell);
    filled.next().is_some_and(is_label) && filled.all(|cell| decimal(cell).is_some())
}

impl Expected {
    fn fault(&self, record: Record<'_>, width: usize, rows_before: usize) -> Option<String> {
        let fits = !record.open_quote && record.cells().skip(width).all(str::is_empty);
        if rows_before == self.max_rows {
            Some(format!(
                "there are more than the limit of {} {} in a file. Split it.",
                number(self.max_rows as u64),
                self.rows_are
            ))
        } else if record.cells().any(|cell| cell == UNCALCULATED) {
            let why = "it has a formula that was never calculated. Open the workbook in a spreadsheet, and save it.";
            Some(why.into())
        } else if !fits {
            Some("its cells do not match the header. Put quotes around text with a comma.".into())
        } else {
            None
        }
    }
}
