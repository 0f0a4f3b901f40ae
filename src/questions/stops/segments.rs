//! From each stop to the next: how long it should take, how long it does, and where the time goes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::line::{self, Place, StopNames};
use super::tally::VisitTally;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::stats::SIGNIFICANCE;
use crate::model::stats::mean::{LEAST_DAYS, chance_above_zero};
use crate::model::words::{count, duration, quoted};
use crate::store::row::{self, Row};
use crate::store::sql;

/// Less than this a trip is no finding.
const LEAST_LOSS_S: i64 = 60;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Segment {
    #[serde(skip_deserializing)]
    pub direction: String,
    #[serde(skip_deserializing)]
    pub from_stop_id: String,
    #[serde(skip_deserializing)]
    from_stop_name: Option<String>,
    #[serde(skip_deserializing)]
    pub to_stop_id: String,
    #[serde(skip_deserializing)]
    to_stop_name: Option<String>,
    /// Trips that were measured at both stops.
    trip_count: u64,
    scheduled_median_s: Option<f64>,
    /// From leaving the one to reaching the other.
    actual_median_s: Option<f64>,
    actual_p10_s: Option<i64>,
    actual_p90_s: Option<i64>,
    /// At the second stop; null where the export has one time for each visit.
    dwell_median_s: Option<f64>,
    /// By how much a trip's delay grows here, dwell included.
    mean_lost_s: Option<i64>,
    /// True for the one that loses most, where that is more than the others by more than chance.
    #[serde(skip_deserializing)]
    pub is_slow: bool,
    #[serde(skip)]
    pub ends: [Place; 2],
    #[serde(skip)]
    days: Vec<DayLoss>,
}

/// An item of `day_list` in sql/stops/segments.sql.
#[derive(Clone, Deserialize)]
struct DayLoss {
    date: String,
    lost_s: i64,
    trips: u64,
}

#[derive(Default)]
pub struct Segments {
    pub all: Vec<Segment>,
    /// At the stops between the ends.
    pub dwell_median_s: Option<f64>,
}

impl Segments {
    /// Of one route.
    pub fn of(cx: &Context<'_>, tally: &VisitTally<'_>) -> Result<Self> {
        let mut found = Self::default();
        tally.rows(cx, sql!("stops/segments.sql"), &[], |row| {
            let Some(ends) = ends_of(row)? else {
                found.dwell_median_s = row.get("dwell_median_s")?;
                return Ok(());
            };
            found.all.push(Segment {
                direction: ends[0].direction.clone(),
                from_stop_id: ends[0].stop_id.clone(),
                to_stop_id: ends[1].stop_id.clone(),
                ends,
                days: serde_json::from_str(
                    row.get_ref("day_list")?.as_str_or_null()?.unwrap_or("[]"),
                )
                .unwrap_or_default(),
                ..row::read(row)?
            });
            Ok(())
        })?;
        if let Some(worst) = found.worst(cx.policy.min_trips) {
            found.all[worst].is_slow = found
                .chance(worst)
                .is_some_and(|chance| chance * found.all.len() as f64 <= SIGNIFICANCE);
        }
        Ok(found)
    }

    /// Their ends alone.
    pub fn steps(cx: &Context<'_>, tally: &VisitTally<'_>) -> Result<Vec<[Place; 2]>> {
        Ok(tally
            .rows(cx, sql!("stops/steps.sql"), &[], ends_of)?
            .into_iter()
            .flatten()
            .collect())
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.all.iter().flat_map(|segment| &segment.ends)
    }

    pub fn name(&mut self, names: &StopNames) {
        for segment in &mut self.all {
            segment.from_stop_name = names.get(&segment.from_stop_id).cloned();
            segment.to_stop_name = names.get(&segment.to_stop_id).cloned();
        }
    }

    /// The place of the one that loses most over all its trips, so that a rare branch is not it.
    fn worst(&self, min_trips: u64) -> Option<usize> {
        let losing = self.all.iter().enumerate().filter(|(_, own)| {
            own.trip_count >= min_trips && own.mean_lost_s >= Some(LEAST_LOSS_S)
        });
        losing
            .max_by_key(|(_, own)| {
                (
                    own.days.iter().map(|day| day.lost_s).sum::<i64>(),
                    std::cmp::Reverse(&own.ends),
                )
            })
            .map(|(place, _)| place)
    }

    /// That a segment would lose so much more than the others, day after day, were they all alike. `None` where it is
    /// not a minute more.
    fn chance(&self, place: usize) -> Option<f64> {
        let mut others = BTreeMap::<&str, Vec<&DayLoss>>::new();
        let other_segments = self.all[..place].iter().chain(&self.all[place + 1..]);
        for day in other_segments.flat_map(|segment| &segment.days) {
            others.entry(&day.date).or_default().push(day);
        }
        let mean = |days: &[&DayLoss]| {
            let lost_s: i64 = days.iter().map(|day| day.lost_s).sum();
            lost_s as f64 / days.iter().map(|day| day.trips).sum::<u64>() as f64
        };
        let beyond = |day: &DayLoss| Some(mean(&[day]) - mean(others.get(day.date.as_str())?));
        let days: Vec<f64> = self.all[place].days.iter().filter_map(beyond).collect();
        chance_above_zero(&days)
            .filter(|_| days.iter().sum::<f64>() >= LEAST_LOSS_S as f64 * days.len() as f64)
    }

    /// Sentences, each with a space before it, or nothing.
    pub fn in_words(&self, min_trips: u64) -> String {
        let Some(worst) = self.worst(min_trips).map(|place| &self.all[place]) else {
            let is_measured = self.all.iter().any(|own| own.trip_count >= min_trips);
            return if is_measured {
                " No stretch between two stops loses a minute a trip.".into()
            } else {
                String::new()
            };
        };
        let stretch = format!(
            "{}: {} a trip on average, over {}.",
            worst.place_in_words(),
            to_the_second(worst.mean_lost_s.map(|lost_s| lost_s as f64)),
            count(worst.trip_count, "trip"),
        );
        match worst.is_slow {
            true => format!(" Buses lose their time {stretch}"),
            _ if worst.days.len() < LEAST_DAYS => format!(
                " Most was lost {stretch} Under {LEAST_DAYS} days are too few to rule out chance."
            ),
            _ => format!(
                " Most was lost {stretch} It does not stand out from the other stretches by more than chance."
            ),
        }
    }

    /// Of the stretch that [`Self::in_words`] names.
    pub fn run_time_in_words(&self, min_trips: u64) -> Option<String> {
        let worst = &self.all[self.worst(min_trips)?];
        Some(format!(
            "The run {} is scheduled at {}; half take {} or less, and 9 in 10 take {} or less.",
            worst.place_in_words(),
            to_the_second(worst.scheduled_median_s),
            to_the_second(worst.actual_median_s),
            to_the_second(worst.actual_p90_s.map(|slow_s| slow_s as f64)),
        ))
    }
}

impl Segment {
    fn place_in_words(&self) -> String {
        format!(
            "between {} and {} (direction {})",
            line::in_words(&self.from_stop_id, &self.from_stop_name),
            line::in_words(&self.to_stop_id, &self.to_stop_name),
            quoted(&self.direction),
        )
    }
}

fn to_the_second(seconds: Option<f64>) -> String {
    duration(seconds.unwrap_or_default().round() as i32)
}

/// `None` for the row about all segments together.
fn ends_of(row: &Row<'_>) -> rusqlite::Result<Option<[Place; 2]>> {
    let key =
        serde_json::from_str::<(String, String, u32, String, u32)>(row.get_ref("key")?.as_str()?);
    Ok(key.ok().map(|(direction, from, from_call, to, to_call)| {
        [(from, from_call), (to, to_call)].map(|(stop_id, call_no)| Place {
            direction: direction.clone(),
            stop_id,
            call_no,
        })
    }))
}
