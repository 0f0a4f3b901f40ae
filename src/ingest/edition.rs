//! The rules and time zones under which an export is read.
//!
//! Ingest reads under today's. `verify --source` first reads each export under those that sealed it, which is how it
//! tells an edit from a correction.

use crate::model::flag::RULES_VERSION;
use crate::model::zone::{FIRST_TZDB, tzdb_version};
use crate::store::source::Source;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edition {
    pub rules: u32,
    pub tzdb: String,
}

impl Default for Edition {
    fn default() -> Self {
        Self {
            rules: RULES_VERSION,
            tzdb: tzdb_version().into(),
        }
    }
}

impl Edition {
    pub fn of(source: &Source) -> Self {
        let notes = source.notes();
        Self {
            rules: notes.rules_version.unwrap_or(1),
            tzdb: notes.tzdb_version.unwrap_or(FIRST_TZDB.into()),
        }
    }

    /// Rules 1 did not record their version with a source.
    pub fn recorded_rules(&self) -> Option<u32> {
        Some(self.rules).filter(|_| !self.is_first_rules())
    }

    /// Rules 1 read a merged cell in its first row alone and a date in a duration's format as a duration, and took a
    /// trip's first and last stop rows for its ends.
    pub fn is_first_rules(&self) -> bool {
        self.rules == 1
    }
}
