//! Riders' waits, from the gaps between buses.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::line::Group;
use super::tally::VisitTally;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::rounding::tenths;
use crate::questions::figures::tally::part;
use crate::store::row::{self, Row};
use crate::store::sql;

/// With five buses an hour or more, riders come without looking at the timetable.
pub const FREQUENT_GAP_S: i64 = 720;

#[derive(Clone, Copy, Default, Serialize, JsonSchema, Deserialize)]
pub struct Waits {
    /// Visits that were due, cancelled ones too.
    pub due_count: u64,
    pub seen_count: u64,
    /// Cancelled or skipped: each leaves a real gap.
    pub cancelled_count: u64,
    /// The mean.
    pub scheduled_gap_s: Option<i64>,
    /// For a rider who comes at random.
    pub scheduled_wait_s: Option<f64>,
    /// Null where over one bus in five was not measured.
    pub actual_wait_s: Option<f64>,
    pub excess_wait_s: Option<f64>,
    /// The actual wait without the unsure gaps.
    pub sure_wait_s: Option<f64>,
    pub gap_count: u64,
    /// Gaps in which a bus that was not measured was due.
    pub unsure_gap_count: u64,
    /// Gaps under a quarter of the scheduled one.
    pub bunched_count: u64,
    /// Sure gaps of twice the scheduled one or more.
    pub long_gap_count: u64,
    /// Sure gaps within half of the scheduled one, either way.
    pub regular_pct: Option<f64>,
}

#[derive(Default)]
pub struct Grouped {
    pub all: Waits,
    /// Each stop of a route, or each route of the network.
    pub groups: Vec<Group<String, Waits>>,
}

/// With `frequent_only`, of the stops or routes whose mean gap is at most [`FREQUENT_GAP_S`].
pub fn of(
    cx: &Context<'_>,
    tally: &VisitTally<'_>,
    frequent_only: bool,
    path: &str,
) -> Result<Grouped> {
    let mut found = Grouped::default();
    let parameters = [
        part(path),
        (
            ":longest_mean_gap_s",
            frequent_only.then_some(FREQUENT_GAP_S).into(),
        ),
    ];
    tally.rows(cx, sql!("stops/headways.sql"), &parameters, |row| {
        if row.get("is_total")? {
            found.all = read(row)?;
        } else if row.get::<_, Option<String>>("key")?.is_some() {
            found.groups.push(Group::read(row, read(row)?)?);
        }
        Ok(())
    })?;
    Ok(found)
}

fn read(row: &Row<'_>) -> rusqlite::Result<Waits> {
    row::read::<Waits>(row)
}

/// "5.7 min".
pub fn in_minutes(seconds: Option<f64>) -> String {
    format!(
        "{} min",
        tenths((10.0 * seconds.unwrap_or_default()).round() as i64, 600)
    )
}
