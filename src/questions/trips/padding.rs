//! Did the timetable change between two periods? Compared departure by departure, so that a different mix
//! of peak and off-peak trips is not mistaken for padding, and padding of the peak alone is not averaged away.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::slots::{Change, Departure, Slots};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::Day;
use crate::model::id::natural_order;
use crate::model::rounding::minutes;
use crate::model::stats::Share;
use crate::model::words::{clip, count};
use crate::questions::figures::tally::{CLEAN, ROWS, Tally};
use crate::questions::scope::dimension::DAY;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::{Grouping, Term};
use crate::store::row;
use crate::store::sql;
use crate::store::statement::json_list;

/// A period's scheduled departures, by route.
#[derive(Debug, Default)]
pub struct Schedule {
    routes: BTreeMap<String, Slots>,
    /// Dates with a row.
    days: i64,
}

/// What changed in the timetable, and what the trips would show without that.
#[derive(Default)]
pub struct Retiming {
    /// The route with the most minutes moved comes first.
    pub changes: Vec<ScheduleChange>,
    pub slides: Vec<Slide>,
    /// Each day's late share on the old times; `None` where they are the same.
    pub days: Option<BTreeMap<Day, Share>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ScheduleChange {
    route_id: String,
    /// Times of day at which the run time changed. The other fields are over these alone.
    departure_count: u64,
    /// The mean; positive where trips are now allowed longer.
    change_min: f64,
    least_change_min: f64,
    most_change_min: f64,
    #[serde(skip)]
    size_s: i64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Slide {
    route_id: String,
    departure_count: u64,
    /// The mean; positive where trips are now due later.
    moved_min: f64,
}

/// One day of a route, on the old timetable.
#[derive(Deserialize)]
struct Rejudged {
    #[serde(rename = "key")]
    day: Day,
    more_late_resized: i64,
    more_late_slid: i64,
    #[serde(rename = "moved_count")]
    moved: u64,
    #[serde(rename = "stayed_count")]
    stayed: u64,
}

impl Schedule {
    /// A trip that was cancelled or not observed still shows the timetable.
    pub fn groupings() -> [Grouping; 2] {
        let slots =
            Grouping::counted(["route_id", "local_minute", "scheduled_run_s"].map(Term::column));
        [
            slots
                .clone()
                .only([Term::new("status", "{} IN ('clean', 'cancelled')")]),
            slots.only([
                Term::new("status", "{} = 'flagged'"),
                Term::new("arrival_delay_s", "{} IS NULL"),
            ]),
        ]
    }

    pub fn read(cx: &Context<'_>, tallies: [&Tally<'_>; 2], days: usize) -> Result<Self> {
        let mut routes = BTreeMap::<String, Slots>::new();
        for tally in tallies {
            let slots = tally.groups::<3>(cx, "the timetable as it was run")?;
            for slot in &slots.each {
                let Some(route_id) = slots.value(slot, 0) else {
                    continue;
                };
                let route = routes.entry(route_id.into()).or_default();
                route.has_clean_trip |= slot.counts[CLEAN] > 0;
                let minute = slots.value(slot, 1).and_then(|minute| minute.parse().ok());
                let run_s = slots
                    .value(slot, 2)
                    .and_then(|run_s| run_s.parse::<i64>().ok());
                if let (Some(minute), Some(run_s @ 0..)) = (minute, run_s) {
                    *route.trips.entry(Departure { minute, run_s }).or_default() +=
                        i64::from(slot.counts[ROWS]);
                }
            }
        }
        Ok(Self {
            routes,
            days: days as i64,
        })
    }

    pub fn has_run_times(&self) -> bool {
        self.routes.values().any(|route| !route.trips.is_empty())
    }

    pub fn routes_in_only_one(&self, other: &Self) -> u64 {
        let has = |schedule: &Self, id: &str| {
            schedule
                .routes
                .get(id)
                .is_some_and(|route| route.has_clean_trip)
        };
        let only = |a: &Self, b: &Self| {
            a.routes
                .keys()
                .filter(|id| has(a, id) && !has(b, id))
                .count() as u64
        };
        only(self, other) + only(other, self)
    }

    /// This is the schedule of `scope`, whose late shares are `days`.
    pub fn retiming_since(
        &self,
        before: &Self,
        cx: &Context<'_>,
        scope: &Scope<'_>,
        mut days: BTreeMap<Day, Share>,
    ) -> Result<Retiming> {
        let mut found = Retiming::default();
        let mut routes: Vec<_> = self.routes.iter().collect();
        routes.sort_by(|(a, _), (b, _)| natural_order(a, b));
        for (id, slots) in routes {
            let changes = before
                .routes
                .get(id)
                .map(|old| slots.changes_since(old, [self.days, before.days]));
            let Some(changes) = changes.filter(|changes| !changes.is_empty()) else {
                continue;
            };
            let rejudged = rejudge(cx, &scope.of(cx, cx.data.routes.with_id(id))?, &changes)?;
            // Where the buses moved with their departures, the old times are no measure of them.
            let has_slid = 2 * rejudged.iter().map(|day| day.stayed).sum::<u64>()
                > rejudged.iter().map(|day| day.moved).sum();
            found.changes.extend(ScheduleChange::of(id, &changes));
            found
                .slides
                .extend(Slide::of(id, &changes).filter(|_| has_slid));
            for own in rejudged {
                let day = days.entry(own.day).or_default();
                day.late = day.late.saturating_add_signed(if has_slid {
                    own.more_late_slid
                } else {
                    own.more_late_resized
                });
            }
        }
        found.changes.sort_by_key(|change| -change.size_s);
        found.days = (found.changes.len() + found.slides.len() > 0).then_some(days);
        Ok(found)
    }
}

/// The late share of `now` on the times of `before`. `None` where those are its own.
pub fn on_old_timetable(
    cx: &Context<'_>,
    now: &Scope<'_>,
    before: &Scope<'_>,
) -> Result<Option<Share>> {
    let read = |scope: &Scope<'_>| -> Result<_> {
        let by_day = Tally::new(scope, Grouping::counted([DAY.term()]));
        let days = by_day.counts::<Day>(cx, "days, for the old timetable")?;
        let [ran, unobserved] = Schedule::groupings().map(|grouping| Tally::new(scope, grouping));
        Ok((Schedule::read(cx, [&ran, &unobserved], days.len())?, days))
    };
    let ((schedule, days), (old, _)) = (read(now)?, read(before)?);
    let days = days.iter().map(|day| (day.key, day.evidence.share()));
    let rejudged = schedule.retiming_since(&old, cx, now, days.collect())?.days;
    Ok(rejudged.map(|days| days.into_values().fold(Share::default(), Share::plus)))
}

fn rejudge(cx: &Context<'_>, route: &Scope<'_>, changes: &[Change]) -> Result<Vec<Rejudged>> {
    let listed = changes.iter().map(|own| {
        [
            own.departure.minute,
            own.departure.run_s,
            own.longer_s,
            own.later_s,
        ]
    });
    let parameters = [(":changes", json_list(listed.collect::<Vec<_>>()))];
    route.rows(
        cx,
        sql!("trips/on_old_timetable.sql"),
        &[],
        &parameters,
        row::read,
    )
}

/// The minutes of the day at which any departure has `changed`.
fn minutes_where(changes: &[Change], changed: fn(&Change) -> bool) -> Vec<&[Change]> {
    let minutes = changes.chunk_by(|a, b| a.departure.minute == b.departure.minute);
    minutes
        .filter(|minute| minute.iter().any(changed))
        .collect()
}

/// Over their trips, in minutes.
fn mean(changes: &[Change], seconds: fn(&Change) -> i64) -> Option<f64> {
    let total_s: i64 = changes
        .iter()
        .map(|change| change.trips * seconds(change))
        .sum();
    total_s
        .checked_div(changes.iter().map(|change| change.trips).sum())
        .map(minutes)
}

impl ScheduleChange {
    fn of(route_id: &str, changes: &[Change]) -> Option<Self> {
        let resized = minutes_where(changes, Change::is_resized);
        let changes = resized.concat();
        let each_s = || changes.iter().map(|change| change.longer_s);
        Some(Self {
            route_id: route_id.into(),
            departure_count: resized.len() as u64,
            change_min: mean(&changes, |change| change.longer_s)?,
            least_change_min: minutes(each_s().min()?),
            most_change_min: minutes(each_s().max()?),
            size_s: changes
                .iter()
                .map(|change| change.trips * change.longer_s.abs())
                .sum(),
        })
    }
}

impl Slide {
    fn of(route_id: &str, changes: &[Change]) -> Option<Self> {
        let moved = minutes_where(changes, |change| change.later_s != 0);
        Some(Self {
            route_id: route_id.into(),
            departure_count: moved.len() as u64,
            moved_min: mean(&moved.concat(), |change| change.later_s)?,
        })
    }
}

impl std::fmt::Display for Slide {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let times = count(self.departure_count, "departure time");
        write!(
            f,
            "{} by {:+} min at {times}",
            clip(&self.route_id),
            self.moved_min
        )
    }
}

impl std::fmt::Display for ScheduleChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} by {:+}", clip(&self.route_id), self.least_change_min)?;
        if self.most_change_min != self.least_change_min {
            write!(f, " to {:+}", self.most_change_min)?;
        }
        write!(
            f,
            " min at {}",
            count(self.departure_count, "departure time")
        )
    }
}
