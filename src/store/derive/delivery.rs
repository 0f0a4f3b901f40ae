//! The counts of `gtfs_delivery`, for one route and day.

use foldhash::HashMap;

use super::calendar::Calendar;
use crate::model::day::Day;
use crate::model::trip::Status;

/// How many runs each service has.
#[derive(Default)]
pub struct RunCounts(HashMap<u32, i64>);

impl RunCounts {
    pub fn add(&mut self, service_no: u32, runs: i64) {
        *self.0.entry(service_no).or_default() += runs;
    }

    pub fn on(&self, day: Day, calendar: &Calendar) -> i64 {
        let running = self
            .0
            .iter()
            .filter(|(service_no, _)| calendar.runs(**service_no, day));
        running.map(|(_, runs)| runs).sum()
    }
}

/// What the matches come to.
#[derive(Default, PartialEq)]
pub struct Outcomes {
    pub observed: i64,
    pub flagged: i64,
    pub cancelled: i64,
    pub not_in_service: i64,
    pub by_trip_id: i64,
    pub retimed: i64,
    pub untimetabled: i64,
}

impl Outcomes {
    /// A row that has a run says whether it was matched `by_trip_id`. Gives `None` for a row that can be no match.
    pub fn add(
        &mut self,
        status: Status,
        by_trip_id: Option<bool>,
        is_retimed: bool,
    ) -> Option<()> {
        *match (status, by_trip_id) {
            (Status::Clean, Some(_)) => &mut self.observed,
            (Status::Flagged | Status::Duplicate, Some(_)) => &mut self.flagged,
            (Status::Cancelled, Some(_)) => &mut self.cancelled,
            (Status::NotInService, Some(_)) => &mut self.not_in_service,
            (Status::Clean | Status::Flagged | Status::Cancelled, None) => &mut self.untimetabled,
            _ => return None,
        } += 1;
        self.by_trip_id += i64::from(by_trip_id == Some(true));
        self.retimed += i64::from(is_retimed);
        Some(())
    }

    /// In the table's order.
    pub fn columns(&self) -> [i64; 7] {
        [
            self.observed,
            self.flagged,
            self.cancelled,
            self.not_in_service,
            self.by_trip_id,
            self.retimed,
            self.untimetabled,
        ]
    }
}
