//! Repairs, corrections, exceptions and rows taken out of service are named in every answer whose rows they touched.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::scan::Trip;
use crate::answer::ask::Ask;
use crate::error::Result;
use crate::model::stats::Share;
use crate::model::trip::Status;
use crate::model::words::{agree, clip, clip_to, count, number, quoted};
use crate::store::cache::block::{Column, OFFSET_ASSUMED, OFFSET_REPAIRED};
use crate::store::source::Source;
use crate::store::sql;

/// The rest are paged by `describe_dataset`.
const MAX_EXCEPTIONS_SHOWN: usize = 10;
const MAX_EXCEPTIONS_IN_CAVEATS: usize = 3;
const NAMED_FILES: usize = 3;
/// The report puts a pointer of its own in place of this.
pub const SEE_THE_RULE: &str = "describe_dataset gives the rule, and list_trip_details the rows";

#[derive(Debug, Default)]
pub struct Touched {
    any_scan: bool,
    repaired: u64,
    assumed: u64,
    /// Those with a late arrival, and all.
    superseded: Share,
    not_in_service: Share,
    exception_sets: BTreeSet<i32>,
}

impl Touched {
    pub(super) fn note(&mut self, trip: Trip<'_>, late_from_s: i32) {
        self.repaired += u64::from(trip.get(Column::Offset) == Some(OFFSET_REPAIRED));
        self.assumed += u64::from(trip.get(Column::Offset) == Some(OFFSET_ASSUMED));
        self.exception_sets.extend(trip.get(Column::ExceptionSet));
        let (late, rows) = match trip.status {
            Status::Superseded => &mut self.superseded,
            Status::NotInService => &mut self.not_in_service,
            _ => return,
        };
        (*late, *rows) = (
            *late + u64::from(trip.get(Column::ArrivalDelayS) >= Some(late_from_s)),
            *rows + 1,
        );
    }

    pub(super) fn after_scan(self) -> Self {
        Self {
            any_scan: true,
            ..self
        }
    }

    pub fn has_exceptions(&self) -> bool {
        !self.exception_sets.is_empty()
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Exception {
    exception_id: u32,
    scope: String,
    reason: String,
    approver: String,
    /// Rows in its whole scope, late or not.
    row_count: u64,
}

pub fn all_exceptions(ask: &Ask<'_>) -> Result<Vec<Exception>> {
    ask.rows(sql!("read/exceptions.sql"), [], |row| {
        let mut scope = Vec::new();
        for (column, name) in (1..).zip(["trips", "vehicle", "route", "from", "to"]) {
            scope.extend(
                row.get::<_, Option<String>>(column)?
                    .map(|value| format!("{name} {}", clip(&value))),
            );
        }
        Ok(Exception {
            exception_id: row.get(0)?,
            scope: scope.join(", "),
            reason: row.get(6)?,
            approver: row.get(7)?,
            row_count: row.get(8)?,
        })
    })
}

pub fn exception_ids(ask: &Ask<'_>, set: i32) -> Result<Vec<u32>> {
    ask.rows(sql!("read/exception_set.sql"), [set], |row| row.get(0))
}

/// Adds the caveats, and gives the exceptions for the envelope.
pub fn finish(ask: &mut Ask<'_>) -> Result<Vec<Exception>> {
    let touched = std::mem::take(&mut ask.touched);
    if touched.repaired > 0 {
        ask.caveat(format!(
            "{} here had an odd UTC offset, repaired at ingest by --odd-offset {}.",
            count(touched.repaired, "row"),
            ask.policy.rows.odd_offset
        ));
    }
    if touched.assumed > 0 {
        ask.caveat(format!(
            "{} here had a time with no UTC offset, read at the offset of the times around it (assumed_offset).",
            count(touched.assumed, "row")
        ));
    }
    if let (late, rows @ 1..) = touched.superseded {
        ask.caveat(format!(
            "{} here {} replaced by a later export (--corrections later-wins); {} had been late.",
            count(rows, "row"),
            agree(rows, "was", "were"),
            number(late),
        ));
    }
    if let (late, rows @ 1..) = touched.not_in_service {
        ask.caveat(format!(
            "{} here {} read as not in service and in no figure; {} arrived late. {SEE_THE_RULE}.",
            count(rows, "row"),
            agree(rows, "is", "are"),
            number(late),
        ));
    }
    if touched.any_scan && ask.data.sealed.meta.parsed("wall_clock") == Some(true) {
        ask.caveat(
            "Times are wall-clock times with no zone, so a trip across a clock change would be an hour out.",
        );
    }
    if !touched.has_exceptions() {
        return Ok(Vec::new());
    }

    let mut ids = BTreeSet::new();
    for set in touched.exception_sets {
        ids.extend(exception_ids(ask, set)?);
    }
    let mut exceptions = all_exceptions(ask)?;
    exceptions.retain(|exception| ids.contains(&exception.exception_id));
    for exception in exceptions.iter().take(MAX_EXCEPTIONS_IN_CAVEATS) {
        ask.caveat(format!(
            "Exception {} ({}) was approved by {}, for the reason {}. It changes only the adjusted figures.",
            exception.exception_id,
            clip(&exception.scope),
            quoted(&exception.approver),
            quoted(&exception.reason),
        ));
    }
    if exceptions.len() > MAX_EXCEPTIONS_IN_CAVEATS {
        ask.caveat(format!(
            "{} touch this answer; describe_dataset lists every one.",
            count(exceptions.len() as u64, "exception")
        ));
    }
    if !ask.conditions.bulk {
        exceptions.truncate(MAX_EXCEPTIONS_SHOWN);
        for text in exceptions
            .iter_mut()
            .flat_map(|exception| [&mut exception.reason, &mut exception.approver])
        {
            *text = clip_to(text, 300);
        }
    }
    Ok(exceptions)
}

/// The rows read account for an export only if nothing beside them went unread.
pub fn note_unread_sheets(ask: &mut Ask<'_>) -> Result<()> {
    let notes = Source::unread_sheets(&Source::read_all(ask.connection)?);
    notes
        .iter()
        .take(NAMED_FILES)
        .for_each(|note| ask.caveat(note.clone()));
    if notes.len() > NAMED_FILES {
        let others = count((notes.len() - NAMED_FILES) as u64, "more source");
        ask.caveat(format!(
            "Something went unread in {others}; see how_read in the table sources."
        ));
    }
    Ok(())
}
