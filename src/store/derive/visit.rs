//! A visit's status.

use crate::model::trip::Status;
use crate::model::visit::VisitStatus;

/// All that it goes by.
#[derive(Clone, Copy)]
pub struct Visit {
    pub trip: Status,
    /// What the export says of the trip. One that is counted apart but did call at its stops is not out of service
    /// here: another bus finished it, or it has only a headway.
    pub declared: Option<Status>,
    pub is_repeat: bool,
    pub is_skipped: bool,
    pub has_fault: bool,
    /// It has an actual time.
    pub is_seen: bool,
}

impl Visit {
    #[inline]
    pub fn status(self) -> VisitStatus {
        match (self.trip, self.declared) {
            (Status::Duplicate, _) => VisitStatus::Duplicate,
            (Status::Superseded, _) => VisitStatus::Superseded,
            _ if self.is_repeat => VisitStatus::Duplicate,
            (_, Some(Status::NotInService)) => VisitStatus::NotInService,
            (_, Some(Status::Cancelled)) if !self.is_seen => VisitStatus::Skipped,
            _ if self.is_skipped => VisitStatus::Skipped,
            _ if self.has_fault => VisitStatus::Flagged,
            _ if !self.is_seen => VisitStatus::Unmeasured,
            _ => VisitStatus::Clean,
        }
    }
}
