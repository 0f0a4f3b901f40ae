//! As much of an export's row as matching needs.

use std::num::NonZeroU32;

use crate::model::day::Day;
use crate::model::trip::Status;

#[derive(Clone)]
pub struct ExportTrip {
    pub row_id: u32,
    pub day: Day,
    pub status: Status,
    /// A place among the export's route ids.
    pub route: Option<u32>,
    /// A place in the schedule's `runs_of_id`.
    pub known_id: Option<u32>,
    pub conflict_group: Option<NonZeroU32>,
    /// Scheduled, in minutes since 1970: many exports drop the seconds.
    pub departure_min: Option<i32>,
    pub arrival_min: Option<i32>,
    /// Its other reading, where it has no offset and is due in the hour that comes twice as the clocks go back.
    pub an_hour_on: Option<Box<Self>>,
}
