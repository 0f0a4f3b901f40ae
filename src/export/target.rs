//! The file that an export goes to.

use std::path::Path;

use super::cell::{self, Column, Fact, Sink};
use super::{parquet, text, workbook};
use crate::answer::envelope::Envelope;
use crate::answer::refusal::Outcome;
use crate::error::Error;
use crate::questions::tools::caveat_in_commands;

#[derive(Clone, Copy)]
pub enum Format {
    Csv,
    Workbook,
    Parquet,
}

/// A file that is yet to be written.
pub struct Target<'a> {
    pub format: Format,
    pub path: &'a Path,
    /// What messages call it.
    pub shown: &'a Path,
}

/// What the terminal says of a file that was written.
pub struct Written {
    pub rows: u64,
    pub notes: Vec<String>,
}

impl Target<'_> {
    /// For at most `rows` rows of the answer that `envelope` goes with.
    pub fn open(
        &self,
        title: &str,
        columns: &[Column],
        rows: u64,
        envelope: &Envelope,
    ) -> Outcome<Box<dyn Sink>> {
        let provenance = &envelope.provenance;
        let fact = |name, text: &str| Fact {
            name,
            text: text.into(),
        };
        let mut facts = vec![
            fact("Seal", &provenance.seal),
            fact("Summary", &envelope.summary),
            fact("Command", &provenance.command),
        ];
        facts.extend(
            provenance
                .attribution
                .iter()
                .map(|credit| fact("Data", credit)),
        );
        facts.extend(notes(envelope).iter().map(|note| fact("Note", note)));
        let opened = match self.format {
            Format::Csv => text::open(self.path, columns),
            Format::Workbook if rows > workbook::MAX_ROWS => {
                return Err(workbook::too_long(rows).into());
            }
            Format::Workbook => workbook::open(self.path, title, columns, &facts),
            Format::Parquet => parquet::open(self.path, columns, &facts),
        };
        Ok(opened.map_err(|error| self.failure(error))?)
    }

    pub fn failure(&self, error: cell::Failure) -> Error {
        Error::writing(self.shown, error)
    }
}

pub fn notes(envelope: &Envelope) -> Vec<String> {
    envelope.caveats.iter().map(caveat_in_commands).collect()
}
