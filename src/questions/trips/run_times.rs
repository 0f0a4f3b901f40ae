//! Scheduled against actual run time by time of day, and the run time that would have met the target.

use schemars::JsonSchema;
use serde::Serialize;

use super::knock_on::Duties;
use crate::answer::added::Added;
use crate::answer::context::Context;
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::policy::Policy;
use crate::model::stats::Share;
use crate::model::times::{BANDS, Window};
use crate::model::words::list;
use crate::questions::scope::dimension;
use crate::store::sql;

/// Less evidence than this could be one bad week, and a timetable lasts months.
const MIN_TRIPS: u64 = 20;
const MIN_WEEKS: usize = 3;

#[derive(Serialize, JsonSchema)]
pub struct RunTime {
    time_of_day: String,
    hours: String,
    /// Clean trips with all four times.
    trip_count: u64,
    late_count: u64,
    /// Those that are late even without what they inherited from the trip before.
    own_late_count: Added<u64>,
    weeks: usize,
    scheduled_median_min: Option<f64>,
    actual_median_min: Option<f64>,
    actual_shortest_min: Option<f64>,
    actual_longest_min: Option<f64>,
    /// Null unless these trips missed the target, inherited delay apart, and there are 20 of them over 3 weeks.
    run_time_to_meet_target_min: Option<i64>,
}

pub fn by_time_of_day(cx: &Context<'_>, duties: &Duties<'_>) -> Result<Vec<RunTime>> {
    let keys = [dimension::TIME_OF_DAY.term(), dimension::WEEK.term()];
    let mut bands = duties.rows(cx, sql!("trips/run_times.sql"), &keys, |row| {
        let time_of_day: String = row.get("key")?;
        let share = Share::new(row.get("late_count")?, row.get("trip_count")?);
        let weeks = row.get("weeks")?;
        let own_late_count = row.get("own_late_count")?;
        let is_offered = !cx
            .policy
            .meets_target(Share::new(own_late_count, share.total))
            && share.total >= MIN_TRIPS
            && weeks >= MIN_WEEKS;
        // The slowest trip that must be on time may still arrive just under the threshold.
        let slowest_s = row
            .get::<_, Option<i64>>("slowest_on_time_s")?
            .filter(|_| is_offered);
        let allowance_s =
            slowest_s.map(|slowest_s| slowest_s - i64::from(cx.policy.late_from_s() - 1));
        Ok(RunTime {
            hours: Window::parse(&time_of_day)
                .map(|hours| hours.to_string())
                .unwrap_or_default(),
            time_of_day,
            trip_count: share.total,
            late_count: share.late,
            own_late_count: Added(own_late_count),
            weeks,
            scheduled_median_min: row.get("scheduled_median_min")?,
            actual_median_min: row.get("actual_median_min")?,
            actual_shortest_min: row.get("actual_shortest_min")?,
            actual_longest_min: row.get("actual_longest_min")?,
            run_time_to_meet_target_min: allowance_s.map(|seconds| (seconds + 59).div_euclid(60)),
        })
    })?;
    bands.sort_by(|a, b| a.hours.cmp(&b.hours));
    Ok(bands)
}

/// A sentence for the summary, with a space before it, or nothing.
pub fn advice(bands: &[RunTime], policy: &Policy, remarks: &mut Remarks) -> String {
    let offered = bands.iter().filter_map(|band| {
        Some(format!(
            "{} min ({})",
            band.run_time_to_meet_target_min?, band.time_of_day
        ))
    });
    let offered = list(offered, BANDS.len());
    if !offered.is_empty() {
        remarks.caveat(
            "Padding the timetable gets nobody there sooner: it only changes what is called late.",
        );
        return format!(" A scheduled run time of {offered} would have met the target.");
    }
    let any_misses = |late: fn(&RunTime) -> u64| {
        bands
            .iter()
            .any(|band| !policy.meets_target(Share::new(late(band), band.trip_count)))
    };
    if any_misses(|band| band.own_late_count.0) {
        remarks.caveat(format!(
            "No new run time is offered: that needs {MIN_TRIPS} trips at one time of day over \
             {MIN_WEEKS} weeks."
        ));
    } else if any_misses(|band| band.late_count) {
        return " The run time needs no change: without the inherited delay, the target is met."
            .into();
    }
    String::new()
}
