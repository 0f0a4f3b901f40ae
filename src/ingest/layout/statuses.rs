//! The columns of an export that say what became of a trip. They are read under any profile.

use super::cell_reader::{BoundTest, unless_null};
use super::header_lookup::split_note;
use crate::ingest::parse::is_null_marker;
use crate::ingest::parse::status::{GivenWords, Glossary, Heading, Meaning};
use crate::ingest::read::batch::Record;

/// In `--status`, it stands for every word that is not known.
const ANY_OTHER: &str = "*";

#[derive(Debug, Clone)]
pub struct StatusColumn {
    pub column: usize,
    pub heading: Heading,
    given: Glossary,
    /// The profile's own tests of this column, which come before the usual words.
    tests: Vec<BoundTest>,
}

impl StatusColumn {
    /// `taken` are the columns that hold a field, and so no status.
    pub fn find_all(
        header: &[String],
        taken: &[usize],
        tests: &[&BoundTest],
        given: &GivenWords,
    ) -> Vec<Self> {
        let found = header.iter().enumerate().filter_map(|(column, name)| {
            let own_tests = tests.iter().filter(|test| test.column == column);
            Some(Self {
                column,
                heading: Heading::find(split_note(name).0)?,
                given: Glossary::new(given),
                tests: own_tests.map(|&test| test.clone()).collect(),
            })
        });
        found
            .filter(|found| !taken.contains(&found.column))
            .collect()
    }

    /// Empty where it says nothing.
    #[inline]
    pub fn cell<'a>(&self, record: Record<'a>, null: &[String]) -> &'a str {
        Some(unless_null(record.cell(self.column), null))
            .filter(|cell| !is_null_marker(cell))
            .unwrap_or_default()
    }

    /// `None` for a word that is not known. `Ran` leaves the row as the profile reads it.
    pub fn meaning(&self, record: Record<'_>, null: &[String]) -> Option<Meaning> {
        let word = self.cell(record, null);
        // A test by `is_not` has a place for every word.
        let settles =
            |bound: &BoundTest| !bound.test.is_not.is_empty() || bound.passes(record, null);
        if word.is_empty() {
            return Some(Meaning::Ran);
        }
        self.given
            .meaning(word)
            .or_else(|| self.tests.iter().any(settles).then_some(Meaning::Ran))
            .or_else(|| self.heading.meaning(word))
            .or_else(|| {
                self.given
                    .meaning(ANY_OTHER)
                    .filter(|_| self.heading.is_sure)
            })
    }
}
