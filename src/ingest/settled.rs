//! The rows of every export, once they have been compared with each other.

use super::dealings::Dealings;
use super::dedupe::Resolution;
use super::exceptions::coverage::Coverage;
use super::kept::values::Kept;
use super::ledger::{Flag, Ledger, Row};
use super::notes::Note;
use crate::model::aliases::Aliases;
use crate::model::flag::Code;
use crate::model::policy::{OddOffset, Policy};
use crate::model::trip::{Field, Status};

/// Rows in their final order, each with its final status. A row's id is its place plus one.
pub struct Settled {
    pub(super) policy: Policy,
    pub ledger: Ledger,
    pub kept: Kept,
    pub(super) dealings: Dealings,
    pub(super) aliases: Aliases,
    pub(super) resolution: Resolution,
    pub(super) coverage: Coverage,
    pub(super) notes: Vec<Note>,
    pub(super) wall_clock: bool,
    pub(super) marks_cancellations: bool,
}

impl Settled {
    /// A row's own flags, then the one that comparing it with others gave it.
    pub fn flags(&self, place: usize) -> impl Iterator<Item = Flag> {
        let row = &self.ledger.rows[place];
        let conflict = self
            .conflict_group(place, row)
            .map(|_| Flag::new(Code::ConflictingTripId, Some(Field::TripId), &row.trip_id));
        self.ledger.flags_of(row).iter().cloned().chain(conflict)
    }

    #[inline]
    pub(super) fn conflict_group(&self, place: usize, row: &Row) -> Option<u32> {
        if row.status == Status::Flagged {
            self.resolution.conflicts.get(&(place as u32)).copied()
        } else {
            None
        }
    }

    #[inline]
    pub(super) fn is_repaired(&self, row: &Row) -> bool {
        self.policy.rows.odd_offset != OddOffset::Flag
            && self
                .ledger
                .flags_of(row)
                .iter()
                .any(|flag| flag.code == Code::OffsetMismatch)
    }
}
