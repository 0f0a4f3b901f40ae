//! Scheduled against actual run time by time of day.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::knock_on::Duties;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::policy::Policy;
use crate::model::stats::Share;
use crate::model::times::Window;
use crate::questions::scope::dimension;
use crate::store::{row, sql};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RunTime {
    #[serde(rename(deserialize = "key"))]
    time_of_day: String,
    #[serde(skip_deserializing)]
    hours: String,
    /// Clean trips with all four times.
    trip_count: u64,
    late_count: u64,
    /// Those that are late even without what they inherited from the trip before.
    own_late_count: u64,
    weeks: usize,
    scheduled_median_min: Option<f64>,
    actual_median_min: Option<f64>,
    actual_shortest_min: Option<f64>,
    actual_longest_min: Option<f64>,
}

pub fn by_time_of_day(cx: &Context<'_>, duties: &Duties<'_>) -> Result<Vec<RunTime>> {
    let keys = [dimension::TIME_OF_DAY.term(), dimension::WEEK.term()];
    let mut bands = duties.rows(cx, sql!("trips/run_times.sql"), &keys, |row| {
        let band: RunTime = row::read(row)?;
        let hours = Window::parse(&band.time_of_day).map(|hours| hours.to_string());
        Ok(RunTime {
            hours: hours.unwrap_or_default(),
            ..band
        })
    })?;
    bands.sort_by(|a, b| a.hours.cmp(&b.hours));
    Ok(bands)
}

/// A sentence for the summary, with a space before it, or nothing.
pub fn sentence(bands: &[RunTime], policy: &Policy) -> &'static str {
    let any_misses = |late: fn(&RunTime) -> u64| {
        bands
            .iter()
            .any(|band| !policy.meets_target(Share::new(late(band), band.trip_count)))
    };
    if any_misses(|band| band.late_count) && !any_misses(|band| band.own_late_count) {
        return " Without the inherited delay, the target is met.";
    }
    ""
}
