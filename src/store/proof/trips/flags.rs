//! Each row's status and marks agree with its rows in `flags`, which are read in step with it.

use ecow::EcoString;
use rusqlite::{Connection, Rows, Statement};

use crate::model::flag::{Code, Severity};
use crate::model::policy::OddOffset;
use crate::model::trip::Status;
use crate::store::derive::trip::Trip;
use crate::store::proof::mismatch::{Proved, mismatch, require};

pub struct Flags<'a> {
    rows: Rows<'a>,
    next: Option<Flag>,
    odd_offset: OddOffset,
}

struct Flag {
    row_id: i64,
    flag_no: i64,
    trip_id: EcoString,
    code: Code,
    severity: Severity,
}

/// What a row's flags say together.
#[derive(Default)]
pub struct Findings {
    is_excluded: bool,
    is_in_conflict: bool,
    has_odd_offset: bool,
    pub has_assumed_offset: bool,
}

impl<'a> Flags<'a> {
    pub fn prepare(connection: &Connection) -> Proved<Statement<'_>> {
        Ok(connection.prepare(
            "SELECT row_id, flag_no, trip_id, code, severity FROM flags ORDER BY row_id, flag_no",
        )?)
    }

    pub fn read(query: &'a mut Statement<'_>, odd_offset: OddOffset) -> Proved<Self> {
        let mut flags = Self {
            rows: query.query([])?,
            next: None,
            odd_offset,
        };
        flags.next = flags.read_one()?;
        Ok(flags)
    }

    fn read_one(&mut self) -> Proved<Option<Flag>> {
        let Some(row) = self.rows.next()? else {
            return Ok(None);
        };
        let row_id = row.get(0)?;
        let text = |column| {
            Some(
                row.get_ref(column)
                    .ok()?
                    .as_str_or_null()
                    .ok()?
                    .unwrap_or(""),
            )
        };
        let (Some(trip_id), Some(code), Some(severity)) = (
            text(2),
            text(3).and_then(Code::from_name),
            text(4).and_then(Severity::from_name),
        ) else {
            mismatch!(
                "flags",
                "a flag of row {row_id} is not one that ingest writes"
            );
        };
        Ok(Some(Flag {
            row_id,
            flag_no: row.get(1)?,
            trip_id: trip_id.into(),
            code,
            severity,
        }))
    }

    /// Rows must come in order.
    #[inline]
    pub fn check_row(&mut self, trip: &Trip) -> Proved<Findings> {
        let row_id = trip.row_id;
        let mut found = Findings::default();
        let mut flag_no = 0;
        while let Some(flag) = self.next.take_if(|flag| flag.row_id <= row_id) {
            flag_no += 1;
            require!(
                flag.row_id == row_id && flag.flag_no == flag_no && flag.trip_id == trip.trip_id,
                "flags",
                "a flag of row {} is misnumbered, or names another trip than trips does",
                flag.row_id
            );
            found.is_excluded |= flag.severity == Severity::Exclude;
            found.is_in_conflict |= flag.code == Code::ConflictingTripId;
            found.has_odd_offset |= flag.code == Code::OffsetMismatch;
            found.has_assumed_offset |= flag.code == Code::AssumedOffset;
            self.next = self.read_one()?;
        }
        let fits_status = match trip.status {
            Status::Flagged => found.is_excluded,
            Status::Clean | Status::Cancelled | Status::NotInService => !found.is_excluded,
            Status::Duplicate | Status::Superseded => true,
        };
        require!(
            fits_status,
            "trips",
            "row {row_id} is {}, which its rows in flags do not bear out",
            trip.status
        );
        require!(
            trip.conflict_group.is_some() == found.is_in_conflict
                && (!found.is_in_conflict || trip.status == Status::Flagged),
            "trips",
            "conflict_group of row {row_id} does not agree with its rows in flags"
        );
        require!(
            trip.is_repaired == (found.has_odd_offset && self.odd_offset != OddOffset::Flag),
            "trips",
            "repaired of row {row_id} does not agree with its rows in flags and with odd_offset in meta"
        );
        Ok(found)
    }

    pub fn finish(self) -> Proved {
        match self.next {
            Some(flag) => mismatch!("flags", "row {} is not in trips", flag.row_id),
            None => Ok(()),
        }
    }
}
