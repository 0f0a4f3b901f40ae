//! Writes settled rows into an empty sealed file.

mod summary;
mod tables;
mod trips;

use std::path::Path;

use super::dedupe::Resolution;
use super::exceptions::Coverage;
use super::ledger::{Flag, Ledger, Row};
use super::notes::Note;
use super::observe::observe;
use crate::error::{Error, Result};
use crate::model::flag::Code;
use crate::model::policy::{OddOffset, Policy};
use crate::model::trip::{Field, Status};
use crate::store::meta::Meta;
use crate::store::schema;

/// Rows in their final order, each with its final status. A row's id is its place plus one.
pub struct Settled {
    pub(super) policy: Policy,
    pub ledger: Ledger,
    pub(super) resolution: Resolution,
    pub(super) coverage: Coverage,
    pub(super) notes: Vec<Note>,
    pub(super) wall_clock: bool,
    pub(super) marks_cancellations: bool,
}

impl Settled {
    /// No connection may be open on `path`. The counts and capabilities go into `meta`.
    pub fn write(&self, path: &Path, meta: &mut Meta) -> Result<()> {
        let roots = {
            let connection = schema::open_for_writing(path)?;
            [
                schema::root_page(&connection, "trips")?,
                schema::root_page(&connection, "trip_packs")?,
            ]
        };
        let (written, observations) = rayon::join(
            || trips::write(self, path, roots),
            || {
                self.describe(meta);
                observe(&self.ledger)
            },
        );
        written.map_err(|error| Error::Failed(error.to_string()))?;
        let mut connection = schema::open_for_writing(path)?;
        let transaction = connection.transaction()?;
        tables::write(self, &observations, &transaction)?;
        Ok(transaction.commit()?)
    }

    /// A row's own flags, then the one that comparing it with others gave it.
    pub fn flags(&self, place: usize) -> impl Iterator<Item = Flag> {
        let row = &self.ledger.rows[place];
        let conflict = self
            .conflict_group(place, row)
            .map(|_| Flag::new(Code::ConflictingTripId, Some(Field::TripId), &row.trip_id));
        self.ledger.flags_of(row).iter().cloned().chain(conflict)
    }

    #[inline]
    fn conflict_group(&self, place: usize, row: &Row) -> Option<u32> {
        if row.status == Status::Flagged {
            self.resolution.conflicts.get(&(place as u32)).copied()
        } else {
            None
        }
    }

    #[inline]
    fn is_repaired(&self, row: &Row) -> bool {
        self.policy.rows.odd_offset != OddOffset::Flag
            && self
                .ledger
                .flags_of(row)
                .iter()
                .any(|flag| flag.code == Code::OffsetMismatch)
    }
}
