//! One group's running totals: what sql/figures/measured.sql gives it.

use std::ops::Range;

use super::block::{Column, NULL};
use super::delays::Delays;
use super::sums::{CLEAN, Columns, Counted, Sums, Tallied, count};
use crate::model::policy::{EARLY_DEPARTURE_S, FAR_EARLY_S, NEAR_MISS_S, Policy};
use crate::model::trip::Status;

/// Sums over clean trips.
#[derive(Default, Clone, Copy)]
struct Clean {
    departures: i64,
    early: i64,
    far_early: i64,
    early_s: i64,
    earliest_s: i64,
    seated: i64,
    late_seats: i64,
    late_seat_s: i64,
    load_seats: i64,
    load_capacity: i64,
}

#[derive(Default)]
pub struct Measured {
    counted: Counted,
    delays: Delays,
    near_misses: i64,
    clean: Clean,
    /// Of the cancelled trips that have an arrival.
    cancelled_delays: Delays,
}

/// Of the `values` whose `others` are at least `least`. Each is at most 65,535, and NULL is below zero.
#[inline]
fn sum_where(values: &[i32], others: &[i32], least: i32) -> i64 {
    let kept = |(&value, &other): (&i32, &i32)| {
        if other >= least {
            value.max(0) as u32
        } else {
            0
        }
    };
    values
        .iter()
        .zip(others)
        .map(kept)
        .fold(0, u32::wrapping_add)
        .into()
}

impl Clean {
    #[inline]
    fn of(columns: &Columns, rows: &Range<usize>, late_from_s: i32) -> Self {
        let delays = columns.of(Column::ArrivalDelayS, rows);
        let departures = columns.of(Column::DepartureDelayS, rows);
        let seats = columns.of(Column::BookedSeats, rows);
        let capacities = columns.of(Column::Capacity, rows);
        // NULL is its own negation, and so is never early.
        let early_by = || departures.iter().map(|delay_s| delay_s.wrapping_neg());
        let if_early = |by_s: i32| i64::from(if by_s > EARLY_DEPARTURE_S { by_s } else { 0 });
        let seat_seconds = |(&seats, &delay_s): (&i32, &i32)| {
            let late_s = if delay_s >= late_from_s { delay_s } else { 0 };
            u64::from(seats.max(0) as u32) * u64::from(late_s as u32)
        };
        Self {
            departures: count(departures.iter(), |&delay_s| delay_s != NULL),
            early: count(early_by(), |early_s| early_s > EARLY_DEPARTURE_S),
            far_early: count(early_by(), |early_s| early_s >= FAR_EARLY_S),
            early_s: early_by().map(if_early).sum(),
            earliest_s: early_by().fold(0, i32::max).into(),
            late_seat_s: seats.iter().zip(delays).map(seat_seconds).sum::<u64>() as i64,
            seated: count(seats.iter(), |&seats| seats != NULL),
            late_seats: sum_where(seats, delays, late_from_s),
            load_seats: sum_where(seats, capacities, 1),
            load_capacity: sum_where(capacities, seats, 0),
        }
    }

    fn merge(&mut self, other: Self) {
        self.departures += other.departures;
        self.early += other.early;
        self.far_early += other.far_early;
        self.early_s += other.early_s;
        self.earliest_s = self.earliest_s.max(other.earliest_s);
        self.seated += other.seated;
        self.late_seats += other.late_seats;
        self.late_seat_s += other.late_seat_s;
        self.load_seats += other.load_seats;
        self.load_capacity += other.load_capacity;
    }
}

impl Sums for Measured {
    const NAMES: &[&str] = &[
        "row_count",
        "late_count",
        "trip_count",
        "arrived_count",
        "max_delay_s",
        "near_miss_count",
        "median_ds",
        "p90_ds",
        "early_count",
        "far_early_count",
        "early_s",
        "earliest_s",
        "late_seats",
        "late_seat_s",
        "load_seats",
        "load_capacity",
    ];
    const READS: &[Column] = &[
        Column::Status,
        Column::ArrivalDelayS,
        Column::ConflictGroup,
        Column::DepartureDelayS,
        Column::BookedSeats,
        Column::Capacity,
    ];

    #[inline]
    fn add(&mut self, columns: &Columns, rows: Range<usize>, policy: &Policy) {
        self.counted.add(columns, rows.clone(), policy);
        let late_from_s = policy.late_from_s();
        let near_miss = policy.threshold_s - NEAR_MISS_S..late_from_s;
        for (status, rows) in columns.by_status(rows) {
            let delays = columns.of(Column::ArrivalDelayS, &rows);
            if status == CLEAN {
                self.delays.extend(delays);
                self.near_misses += count(delays.iter(), |delay_s| near_miss.contains(delay_s));
                self.clean.merge(Clean::of(columns, &rows, late_from_s));
            } else if status == Status::Cancelled as i32 {
                for &delay_s in delays.iter().filter(|&&delay_s| delay_s != NULL) {
                    self.cancelled_delays.add(delay_s);
                }
            }
        }
    }

    fn rows(&self) -> Vec<Tallied> {
        let mut rows = self.counted.rows();
        if let Some(row) = rows.iter_mut().find(|row| row.status == Status::Clean) {
            let sorted = self.delays.sorted();
            let clean = self.clean;
            row.values.extend([
                None,
                sorted.max(),
                Some(self.near_misses),
                sorted.percentile_ds(5),
                sorted.percentile_ds(9),
                (clean.departures > 0).then_some(clean.early),
                (clean.departures > 0).then_some(clean.far_early),
                Some(clean.early_s),
                Some(clean.earliest_s),
                (clean.seated > 0).then_some(clean.late_seats),
                (clean.seated > 0).then_some(clean.late_seat_s),
                Some(clean.load_seats),
                Some(clean.load_capacity),
            ]);
        }
        if let Some(row) = rows.iter_mut().find(|row| row.status == Status::Cancelled) {
            let arrivals = self.cancelled_delays.sorted();
            row.values
                .extend([Some(arrivals.len() as i64), arrivals.max()]);
        }
        rows
    }

    fn total(groups: &[Self]) -> Option<Self> {
        let mut total = Self::default();
        for group in groups {
            total.counted.merge(&group.counted);
            total.delays.merge(&group.delays);
            total.cancelled_delays.merge(&group.cancelled_delays);
            total.near_misses += group.near_misses;
            total.clean.merge(group.clean);
        }
        Some(total)
    }
}
