//! Scheduled against actual run time by time of day, and the run time that would have met the target.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::ask::Ask;
use crate::model::day::Day;
use crate::model::delays::Delays;
use crate::model::rounding::{minutes, minutes_from_cs};
use crate::model::words::list;
use crate::questions::scope::filters::{BANDS, Window, band_of};
use crate::questions::scope::scan::Trip;
use crate::store::cache::block::Column;

/// Less evidence than this could be one bad week, and a timetable lasts months.
const MIN_TRIPS: u64 = 20;
const MIN_WEEKS: usize = 3;

#[derive(Default)]
struct Band {
    scheduled: Delays,
    actual: Delays,
    /// From the scheduled departure to the actual arrival: what a timetable has to allow.
    needed: Delays,
    late: u64,
    weeks: BTreeSet<Day>,
}

#[derive(Default)]
pub struct RunTimes([Band; BANDS.len()]);

#[derive(Serialize, JsonSchema)]
pub struct RunTime {
    time_of_day: &'static str,
    hours: String,
    /// Clean trips with all four times.
    trip_count: u64,
    late_count: u64,
    weeks: usize,
    scheduled_median_min: Option<f64>,
    actual_median_min: Option<f64>,
    actual_shortest_min: Option<f64>,
    actual_longest_min: Option<f64>,
    /// Null unless these trips missed the target and there are 20 of them over 3 weeks.
    run_time_to_meet_target_min: Option<i64>,
}

impl RunTimes {
    #[inline]
    pub fn add(&mut self, trip: Trip<'_>, late_from_s: i32) {
        let times = (
            trip.scored_delay_s(),
            trip.get(Column::DepartureDelayS),
            trip.get(Column::ScheduledRunS),
        );
        let ((Some(delay_s), Some(departure_s), Some(scheduled_s)), Some(minute)) =
            (times, trip.get(Column::LocalMinute))
        else {
            return;
        };
        let band = &mut self.0[band_of(minute)];
        let needed_s = scheduled_s.saturating_add(delay_s);
        band.scheduled.add(scheduled_s);
        band.actual.add(needed_s.saturating_sub(departure_s));
        band.needed.add(needed_s);
        band.late += u64::from(delay_s >= late_from_s);
        band.weeks.extend(trip.day().map(|day| day.week().from));
    }

    /// Adds its sentence to the summary.
    pub fn finish(&self, ask: &mut Ask<'_>) -> Vec<RunTime> {
        let policy = ask.policy;
        let describe = |(place, band): (usize, &Band)| {
            let (actual, needed) = (band.actual.sorted(), band.needed.sorted());
            let trips = Some(actual.len()).filter(|&trips| trips > 0)?;
            let is_offered = !policy.meets_target((band.late, trips))
                && trips >= MIN_TRIPS
                && band.weeks.len() >= MIN_WEEKS;
            // The slowest trip that must be on time may still arrive just under the threshold.
            let slowest_s = (trips - policy.late_allowed(trips))
                .checked_sub(1)
                .and_then(|place| needed.at(place));
            let allowance_s = slowest_s
                .filter(|_| is_offered)
                .map(|slowest_s| slowest_s - i64::from(policy.late_from_s() - 1));
            Some(RunTime {
                time_of_day: BANDS[place].0,
                hours: Window::band(place).to_string(),
                trip_count: trips,
                late_count: band.late,
                weeks: band.weeks.len(),
                scheduled_median_min: band
                    .scheduled
                    .sorted()
                    .percentile_cs(50)
                    .map(minutes_from_cs),
                actual_median_min: actual.percentile_cs(50).map(minutes_from_cs),
                actual_shortest_min: actual.min().map(minutes),
                actual_longest_min: actual.max().map(minutes),
                run_time_to_meet_target_min: allowance_s
                    .map(|seconds| (seconds + 59).div_euclid(60)),
            })
        };
        let bands: Vec<RunTime> = self.0.iter().enumerate().filter_map(describe).collect();

        let offered = bands.iter().filter_map(|band| {
            Some(format!(
                "{} min ({})",
                band.run_time_to_meet_target_min?, band.time_of_day
            ))
        });
        let offered = list(offered, BANDS.len());
        if !offered.is_empty() {
            ask.summary +=
                &format!(" A scheduled run time of {offered} would have met the target.");
            ask.caveat(
                "Padding the timetable gets nobody there sooner: it only changes what is called late.",
            );
        } else if bands
            .iter()
            .any(|band| !policy.meets_target((band.late_count, band.trip_count)))
        {
            ask.caveat(format!(
                "No new run time is offered: that needs {MIN_TRIPS} trips at one time of day over {MIN_WEEKS} weeks. \
                 run_times gives the range observed."
            ));
        }
        bands
    }
}
