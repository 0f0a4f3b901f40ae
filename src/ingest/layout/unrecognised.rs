//! A table that no profile fits: its likeliest header, and what to tell the user.

use super::fitted::Layout;
use super::header_lookup::Misfit;
use super::profile::Profile;
use super::values::{self, is_data};
use crate::error::Error;
use crate::ingest::read::batch::{NO_LINE, Record};
use crate::ingest::read::container::{Container, Head};
use crate::ingest::read::limits::MAX_LINES_ABOVE_HEADER;
use crate::model::id::squash;
use crate::model::trip::Field;
use crate::model::words::{list, quoted, shell_word};

#[derive(Default)]
pub struct Unrecognised {
    pub part: String,
    /// `None` where the table has rows and no header.
    pub line: Option<u32>,
    /// The header's cells, else the first row's.
    pub columns: Vec<String>,
    /// The first rows below it.
    pub rows: Vec<Vec<String>>,
    pub misfit: Misfit,
    pub merit: Merit,
}

/// How like a header a line is, by the first of these that differs.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merit {
    /// It is no row of data, and about as wide as those are.
    is_shaped_like_one: bool,
    known_columns: usize,
    words: usize,
    /// In a tie, the user hears what the standard layout lacks.
    is_for_standard: bool,
    has_cells: bool,
}

pub struct WouldFit {
    /// The line of a header that is past the limit.
    pub further_down: Option<u32>,
    pub built_in: Option<Profile>,
}

impl Unrecognised {
    pub fn among(part: &str, heads: &[Head], profiles: &[Profile]) -> Self {
        let widest = heads
            .iter()
            .rev()
            .max_by_key(|head| values::usual_width(&head.records));
        let width = widest.map_or(0, |head| values::usual_width(&head.records));
        let mut best = Self::default();
        let mut best_head = None;
        for head in heads {
            for record in head.records.records().take(MAX_LINES_ABOVE_HEADER + 1) {
                for profile in profiles {
                    if best.consider(record, profile, width) {
                        best_head = Some(head);
                    }
                }
            }
        }
        if width > 0 && !best.merit.is_shaped_like_one {
            best.line = None;
            best_head = widest;
        }
        best.rows = best_head
            .map(|head| values::sample(&head.records, best.line.unwrap_or(NO_LINE)))
            .unwrap_or_default();
        if best.line.is_none() {
            best.columns = best.rows.first().cloned().unwrap_or_default();
            best.columns.resize(width, String::new());
        }
        Self {
            part: part.to_owned(),
            ..best
        }
    }

    /// Whether `record` is the likeliest header so far.
    fn consider(&mut self, record: Record<'_>, profile: &Profile, table_width: usize) -> bool {
        let misfit = Layout::bind(profile, record).err().unwrap_or_default();
        let filled = || record.cells().filter(|cell| !cell.is_empty());
        let merit = Merit {
            is_shaped_like_one: filled().count() >= table_width.div_ceil(2).max(2)
                && !is_data(&record),
            known_columns: misfit.found,
            words: filled()
                .filter(|cell| cell.starts_with(char::is_alphabetic))
                .count(),
            is_for_standard: profile.name == "standard",
            has_cells: filled().next().is_some(),
        };
        let is_better = merit.has_cells && merit > self.merit;
        if is_better {
            let columns = record.cells().map(Into::into).collect();
            *self = Self {
                line: Some(record.line),
                columns,
                misfit,
                merit,
                ..Self::default()
            };
        }
        is_better
    }

    /// Whatever is wrong with it that no profile could mend.
    pub fn not_a_table(&self, container: &Container<'_>) -> Option<Error> {
        let is_binary =
            self.misfit.found == 0 && self.columns.iter().any(|column| column.contains('\0'));
        let why = if self.columns.is_empty() {
            Some("it is empty. Export it again.")
        } else if is_binary {
            Some(
                "it is not text, a workbook, a Parquet file, or a .gz or .zip of text. Save it as CSV.",
            )
        } else {
            None
        };
        let other_format = container.other_format(&self.part);
        other_format.or_else(|| Some(container.input.problem(why?)))
    }

    /// `is_numbered` where the profile that was tried numbers the columns.
    pub fn error(
        &self,
        container: &Container<'_>,
        would_fit: &WouldFit,
        is_numbered: bool,
    ) -> Error {
        let input = container.input;
        if let Some(line) = would_fit.further_down {
            return input.problem(format!(
                "its header is on line {line}, past the limit of {MAX_LINES_ABOVE_HEADER} lines \
                 above a header. Remove some of those lines."
            ));
        }
        if let Some(error) = self.not_a_table(container) {
            return error;
        }
        if is_numbered {
            return input.problem(format!(
                "it has {} columns, and the profile asks for one that it lacks. With `header = \
                 false`, give each column as its number from 1.",
                self.columns.len()
            ));
        }
        let filled = self.columns.iter().filter(|column| !column.is_empty());
        let columns = list(filled.map(|column| quoted(column)), 40);
        let sheet = if self.part.is_empty() || container.parts.len() < 2 {
            String::new()
        } else {
            format!(" --sheet {}", shell_word(&self.part))
        };
        let starter = format!(
            "run `tripseal inspect {}{sheet} --starter-profile` and pass the result to --profile",
            shell_word(&input.path.to_string_lossy())
        );
        let Some(line) = self.line else {
            return input.problem(format!(
                "it has no header, or none within the limit of {MAX_LINES_ABOVE_HEADER} lines above one: its first row is {columns}.\n\
                 Add a line that names the columns, or {starter}. That numbers them."
            ));
        };
        let found = if line == NO_LINE {
            "Its columns".into()
        } else {
            format!("Found on line {line}")
        };
        if let Some(profile) = &would_fit.built_in {
            return input.problem(format!(
                "the header was not recognised, but a built-in profile fits it. Pass --profile \
                 {}.\n{found}: {columns}.",
                profile.name
            ));
        }
        if self.misfit.missing.is_empty() {
            return input.problem(format!(
                "line {line}: more than one column is named {}, so it is unclear which to read. Rename one.",
                list(self.misfit.repeated.iter().map(|name| quoted(name)), 12)
            ));
        }
        let has = |names: [&str; 2]| {
            let mut headings = self.columns.iter().map(|column| squash(column));
            headings.any(|heading| names.iter().any(|name| heading.ends_with(name)))
        };
        let of_pings = match has(["lat", "latitude"]) && has(["lon", "longitude"]) {
            true => "If it is a log of GPS pings, put --realtime before it, and add --gtfs.\n",
            false => "",
        };
        input.problem(format!(
            "the header was not recognised: it has no column for {}.\n\
             {found}: {columns}.\n\
             Needed: {}.\n\
             {of_pings}Name a column with --map FIELD=COLUMN, or {starter}.",
            list(&self.misfit.missing, 12),
            list(Field::REQUIRED, 4),
        ))
    }
}
