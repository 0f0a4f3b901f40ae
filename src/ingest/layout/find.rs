//! Finds the delimiter and the line at which a profile fits.

use super::bind::{Layout, Misfit};
use super::profile::Profile;
use crate::error::{Error, Result};
use crate::ingest::parse::time::has_clock;
use crate::ingest::read::batch::{Batch, Record};
use crate::ingest::read::container::{Container, Format};
use crate::model::trip::Field;
use crate::model::words::{list, quoted, shell_word};

/// How far down a header may be.
pub const MAX_LINES_ABOVE_HEADER: usize = 100;
const CELLS_OF_A_TRIP: usize = Field::REQUIRED.len();

/// A table whose header was recognised.
pub struct Recognised {
    pub part: String,
    pub delimiter: Option<u8>,
    pub header_line: u32,
    pub layout: Layout,
    /// Its first records, header and all.
    pub head: Batch,
}

impl Recognised {
    /// A template has a header, and perhaps a line of totals.
    fn has_rows(&self) -> bool {
        self.head
            .records()
            .filter(|record| record.line > self.header_line)
            .any(|record| {
                let raw = self.layout.extract(record);
                let mut fields = Field::TIMES
                    .into_iter()
                    .chain([Field::TripId, Field::ServiceDate]);
                fields.any(|field| raw.get(field).contains(char::is_numeric))
            })
    }
}

/// The likeliest header of a file that no profile fits.
#[derive(Default)]
pub struct Unrecognised {
    pub line: u32,
    pub columns: Vec<String>,
    misfit: Misfit,
    merit: Option<(usize, usize, bool)>,
}

/// A sheet, a file in an archive, or a plain file.
pub struct Part {
    pub name: String,
    pub found: Result<Result<Recognised, Unrecognised>>,
    /// It has rows that are, or look like, trips.
    pub may_hold_trips: bool,
}

impl Part {
    pub fn examine(container: &Container<'_>, name: &str, profiles: &[Profile]) -> Self {
        let mut has_timed_rows = false;
        let found = container.heads(name).map(|heads| {
            has_timed_rows = heads.iter().any(|(_, head)| is_mostly_timed(head));
            first_fit(container, name, heads, profiles)
        });
        let may_hold_trips = match &found {
            Ok(Ok(table)) => table.has_rows(),
            Ok(Err(Unrecognised { misfit, .. })) => {
                has_timed_rows
                    || (misfit.found >= CELLS_OF_A_TRIP
                        && misfit.missing.len() <= CELLS_OF_A_TRIP / 2)
            }
            // An archive may hold a PDF or a picture beside the export.
            Err(_) => container.format != Format::Zip || is_table_name(name),
        };
        Self {
            name: name.to_owned(),
            found,
            may_hold_trips: may_hold_trips || is_workbook_in_zip(container, name),
        }
    }

    pub fn is_recognised(&self) -> bool {
        matches!(self.found, Ok(Ok(_)))
    }

    /// Of parts with no trips, the one that the user most likely meant has the most.
    pub fn merit(&self) -> impl Ord + use<> {
        let header = self
            .found
            .as_ref()
            .ok()
            .and_then(|found| found.as_ref().err());
        (
            self.may_hold_trips,
            self.is_recognised(),
            header.and_then(|header| header.merit),
        )
    }
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| endings.contains(&ending.to_lowercase().as_str()))
}

fn is_table_name(name: &str) -> bool {
    has_ending(name, &["csv", "tsv", "psv", "txt", "gz", "zip"])
}

fn is_workbook_in_zip(container: &Container<'_>, name: &str) -> bool {
    container.format == Format::Zip && has_ending(name, &["xlsx", "xlsm", "xlsb", "xls", "ods"])
}

/// Whether several lines, and at least half, are as wide as a trip and have two clock times.
fn is_mostly_timed(head: &Batch) -> bool {
    let filled = |record: &Record<'_>| record.cells().filter(|cell| !cell.is_empty()).count();
    let (timed, other): (Vec<_>, Vec<_>) = head
        .records()
        .filter(|record| filled(record) > 0)
        .partition(|record| {
            filled(record) >= CELLS_OF_A_TRIP
                && record.cells().filter(|cell| has_clock(cell)).count() >= 2
        });
    timed.len() >= other.len().max(2)
}

fn first_fit(
    container: &Container<'_>,
    part: &str,
    heads: Vec<(Option<u8>, Batch)>,
    profiles: &[Profile],
) -> Result<Recognised, Unrecognised> {
    let mut nearest = Unrecognised::default();
    let table = heads.into_iter().find_map(|(delimiter, head)| {
        let mut fit = |record: Record<'_>, profile: &Profile| match Layout::bind(profile, record) {
            Ok(layout) => Some((record.line, layout)),
            Err(misfit) => {
                nearest.consider(record, misfit, profile);
                None
            }
        };
        let (header_line, mut layout) = head
            .records()
            .take(MAX_LINES_ABOVE_HEADER + 1)
            .find_map(|record| profiles.iter().find_map(|profile| fit(record, profile)))?;
        layout.serial_shift_days = container.serial_shift_days();
        Some(Recognised {
            part: part.to_owned(),
            delimiter,
            header_line,
            layout,
            head,
        })
    });
    table.ok_or(nearest)
}

impl Unrecognised {
    /// Keeps the line with the most known columns, then the most words: a row is mostly numbers.
    /// In a tie, the user hears what the standard layout lacks.
    fn consider(&mut self, record: Record<'_>, misfit: Misfit, profile: &Profile) {
        let cells = || record.cells().filter(|cell| !cell.is_empty());
        let words = cells()
            .filter(|cell| cell.starts_with(char::is_alphabetic))
            .count();
        let merit = Some((misfit.found, words, profile.name == "standard"));
        if cells().next().is_some() && merit > self.merit {
            *self = Self {
                line: record.line,
                columns: cells().map(Into::into).collect(),
                misfit,
                merit,
            };
        }
    }

    pub fn error(&self, container: &Container<'_>) -> Error {
        let input = container.input;
        if self.columns.is_empty() {
            return input.problem("it is empty. Export it again.");
        }
        if self.misfit.found == 0 && self.columns.iter().any(|column| column.contains('\0')) {
            return input.problem(
                "it is not text, an .xlsx workbook, or a .gz or .zip of text. Save it as CSV.",
            );
        }
        if self.misfit.missing.is_empty() {
            return input.problem(format!(
                "line {}: more than one column is named {}, so it is unclear which to read. Rename one.",
                self.line,
                list(self.misfit.repeated.iter().map(|name| quoted(name)), 12)
            ));
        }
        input.problem(format!(
            "the header was not recognised: it has no column for {}.\n\
             Found on line {}: {}.\n\
             Needed: {}.\n\
             Name a column with --map FIELD=COLUMN, or run `tripseal inspect {} --starter-profile` and pass the \
             result to --profile.",
            list(&self.misfit.missing, 12),
            self.line,
            list(self.columns.iter().map(|column| quoted(column)), 40),
            list(Field::REQUIRED, 4),
            shell_word(&input.path.to_string_lossy()),
        ))
    }
}
