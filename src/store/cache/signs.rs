//! What sql/figures/signs.sql gives one route.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::block::{Column, NULL};
use super::slots::{Trips, moved_and_stretched, repeated};
use super::sums::{CLEAN, Columns, Sums, Tallied, count};
use crate::model::day::DAY_S;
use crate::model::policy::Policy;
use crate::model::trip::Status;

const MOST_WAITING: usize = 8;
static WAITING: AtomicUsize = AtomicUsize::new(0);

/// A value for each of [`Signs::NAMES`]; `None` for a route with no clean trip.
type Found = Option<Vec<Option<i64>>>;

/// It holds a route's clean trips until the next route begins.
#[derive(Default)]
pub struct Signs {
    trips: Trips,
    late_from_s: i32,
    /// Once the next route has begun, this one is examined on another core.
    examined: Option<Arc<OnceLock<Found>>>,
}

impl Sums for Signs {
    const NAMES: &[&str] = &[
        "trip_count",
        "on_the_dot",
        "beside_the_dot",
        "in_last_minute",
        "beside_last_minute",
        "in_last_two",
        "beside_last_two",
        "far_out",
        "far_late",
        "same_delay",
        "same_delay_s",
        "repeated",
        "departures",
        "left_total_s",
        "left_late",
        "left_early",
        "far_early",
        "far_early_s",
        "too_fast",
        "at_midnight",
        "moved",
        "stretched",
        "saved",
        "stretched_weekdays",
    ];
    const READS: &[Column] = &[
        Column::Status,
        Column::Day,
        Column::LocalMinute,
        Column::ScheduledRunS,
        Column::ArrivalDelayS,
        Column::DepartureDelayS,
    ];

    fn add(&mut self, columns: &Columns, rows: Range<usize>, policy: &Policy) {
        self.late_from_s = policy.late_from_s();
        for (_, rows) in columns
            .by_status(rows)
            .filter(|&(status, _)| status == CLEAN)
        {
            let of = |column| columns.of(column, &rows);
            self.trips.days.extend(of(Column::Day));
            self.trips.minutes.extend(of(Column::LocalMinute));
            self.trips.runs_s.extend(of(Column::ScheduledRunS));
            self.trips.delays_s.extend(of(Column::ArrivalDelayS));
            self.trips.lefts_s.extend(of(Column::DepartureDelayS));
        }
    }

    fn pause(&mut self) {
        let trips = std::mem::take(&mut self.trips);
        let late_from_s = self.late_from_s;
        let found = self.examined.insert(Arc::default()).clone();
        let work = move || {
            _ = found.set(examine(&trips, late_from_s));
            WAITING.fetch_sub(1, Relaxed);
        };
        // Waiting routes hold their trips, so only a few may wait.
        if WAITING.fetch_add(1, Relaxed) < MOST_WAITING {
            rayon::spawn(work);
        } else {
            work();
        }
    }

    fn rows(&self) -> Vec<Tallied> {
        let found = self.examined.as_ref().map_or_else(
            || examine(&self.trips, self.late_from_s),
            |found| found.wait().clone(),
        );
        Vec::from_iter(found.map(|values| Tallied {
            status: Status::Clean,
            values,
        }))
    }
}

fn examine(trips: &Trips, late_from_s: i32) -> Found {
    let delays = &trips.delays_s;
    let lefts = || trips.lefts_s.iter().copied();
    if delays.is_empty() {
        return None;
    }
    let exactly = |wanted_s: i32| count(delays.iter(), |&delay_s| delay_s == wanted_s);
    // Nine minutes, from four before the threshold.
    let mut by_minute = [0; 10];
    for delay_s in delays {
        by_minute[(delay_s.wrapping_sub(late_from_s - 240) as u32).min(540) as usize / 60] += 1;
    }
    let two_from = |minute: usize| by_minute[minute] + by_minute[minute + 1];
    let same_delay_s = nearly_all(delays);
    let odd = Oddities::of(trips);
    let by_slot = moved_and_stretched(trips, late_from_s);
    let of_delays = [
        delays.len() as i64,
        exactly(0),
        [-300, -60, 60, 300]
            .into_iter()
            .map(exactly)
            .fold(0, i64::max),
        by_minute[3],
        by_minute[2].max(by_minute[4]).max(by_minute[8]),
        two_from(2),
        two_from(0).max(two_from(4)).max(two_from(7)),
        odd.far_out,
        odd.far_late,
    ];
    let of_slots = [
        repeated(trips),
        count(lefts(), |left_s| left_s != NULL),
        lefts().map(|left_s| i64::from(known(left_s))).sum(),
        count(lefts(), |left_s| left_s >= 300),
        count(lefts(), |left_s| known(left_s) <= -300),
        odd.far_early,
        odd.far_early_s,
        odd.too_fast,
        odd.at_midnight,
        by_slot.moved,
        by_slot.stretched,
        by_slot.saved,
        by_slot.weekdays.count_ones().into(),
    ];
    let same = [same_delay_s.map(exactly), same_delay_s.map(Into::into)];
    Some(
        of_delays
            .map(Some)
            .into_iter()
            .chain(same)
            .chain(of_slots.map(Some))
            .collect(),
    )
}

/// 0 for none.
#[inline]
fn known(seconds: i32) -> i32 {
    if seconds == NULL { 0 } else { seconds }
}

/// The value that nine in ten have. It must then be most of any quarter, where Boyer and Moore's vote finds it.
fn nearly_all(values: &[i32]) -> Option<i32> {
    let mut candidate = 0;
    let mut lead = 0;
    for &value in &values[..values.len().div_ceil(4)] {
        candidate = if lead == 0 { value } else { candidate };
        lead += if value == candidate { 1 } else { -1 };
    }
    (10 * count(values.iter(), |&value| value == candidate) >= 9 * values.len() as i64)
        .then_some(candidate)
}

#[derive(Default)]
struct Oddities {
    far_out: i64,
    far_late: i64,
    far_early: i64,
    far_early_s: i64,
    too_fast: i64,
    at_midnight: i64,
}

impl Oddities {
    fn of(trips: &Trips) -> Self {
        let mut found = Self::default();
        // Few trips are far from their time, or gain 450 s, which a trip of ten minutes must to be too fast.
        let is_odd = |delay_s: i32, left_s: i32| {
            !(-1499..1800).contains(&delay_s)
                | (i64::from(delay_s) - i64::from(known(left_s)) < -450)
        };
        for (row, (&delay_s, &left_s)) in trips.delays_s.iter().zip(&trips.lefts_s).enumerate() {
            if !is_odd(delay_s, left_s) {
                continue;
            }
            let delay_s = i64::from(delay_s);
            let run_s = i64::from(known(trips.runs_s[row]));
            let is_far_out = delay_s.abs() >= 1800;
            let is_far_early = delay_s <= -1500
                && if left_s == NULL {
                    delay_s <= -3300
                } else {
                    left_s <= -1500
                };
            let arrival_s = 60 * i64::from(trips.minutes[row]) + run_s + delay_s;
            found.far_out += i64::from(is_far_out);
            found.far_late += i64::from(delay_s >= 3300);
            found.far_early += i64::from(is_far_early);
            found.far_early_s += i64::from(is_far_early) * delay_s;
            found.too_fast +=
                i64::from(run_s >= 600 && 4 * (run_s + delay_s - i64::from(known(left_s))) < run_s);
            found.at_midnight += i64::from(is_far_out && (arrival_s + 59).rem_euclid(DAY_S) < 60);
        }
        found
    }
}
