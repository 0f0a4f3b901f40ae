//! A row of `trips`, as the searches for missing departures and for renamed routes and parties need it.

use crate::model::day::Day;

#[derive(Debug, Clone, Copy)]
pub struct Run {
    /// The number of its route or party, whichever is being searched; 0 for none.
    pub name: u32,
    /// 0 for none, as is the vehicle.
    pub route: u32,
    pub vehicle: u32,
    pub day: Day,
    /// Of its first scheduled time, after local midnight.
    pub minute: Option<u16>,
    pub is_late: bool,
    /// It is neither flagged nor a later export's correction, so its name was never in dispute.
    pub is_plain: bool,
}
