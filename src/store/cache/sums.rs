//! One group's running totals: what sql/figures/counted.sql and measured.sql give it.

use std::ops::Range;

use foldhash::HashSet;

use super::block::{COLUMNS, Column, NULL};
use super::delays::Delays;
use crate::model::policy::{EARLY_DEPARTURE_S, NEAR_MISS_S, Policy};
use crate::model::trip::Status;

const CLEAN: i32 = Status::Clean as i32;

/// The columns of some rows, with [`NULL`] for no value. Those that nothing needs are empty.
#[derive(Default)]
pub struct Columns(pub [Vec<i32>; COLUMNS]);

impl Columns {
    #[inline]
    pub fn of(&self, column: Column, rows: &Range<usize>) -> &[i32] {
        &self.0[column as usize][rows.clone()]
    }
}

/// A row of `tallied`, after its keys.
pub struct Tallied {
    pub status: Status,
    pub values: Vec<Option<i64>>,
}

/// What a measure keeps for one group.
pub trait Sums: Default + Send {
    /// The columns of `tallied` that [`Tallied::values`] fills.
    const NAMES: &[&str];
    const READS: &[Column];

    fn add(&mut self, columns: &Columns, rows: Range<usize>, policy: &Policy);

    fn rows(&self) -> Vec<Tallied>;

    /// Over all groups, for a measure that gives that too.
    fn total(_groups: &[Self]) -> Option<Self> {
        None
    }
}

#[derive(Default, Clone, Copy)]
struct OfStatus {
    rows: i64,
    late: i64,
}

#[derive(Default)]
pub struct Counted {
    by_status: [OfStatus; Status::ALL.len()],
    contesting_rows: i64,
    contested_trips: HashSet<i32>,
}

/// In 32 bits, so that the processor can take several rows at a time. A block is far too short to overflow them.
#[inline]
pub fn count<T>(rows: impl Iterator<Item = T>, holds: impl Fn(T) -> bool) -> i64 {
    rows.map(|row| u32::from(holds(row))).sum::<u32>().into()
}

impl Sums for Counted {
    const NAMES: &[&str] = &["row_count", "late_count", "trip_count"];
    const READS: &[Column] = &[Column::Status, Column::ArrivalDelayS, Column::ConflictGroup];

    #[inline]
    fn add(&mut self, columns: &Columns, rows: Range<usize>, policy: &Policy) {
        let late_from_s = policy.late_from_s();
        let [statuses, delays, conflicts] =
            [0, 1, 2].map(|place| columns.of(Self::READS[place], &rows));
        for (start, end) in stretches(statuses) {
            let Some(own) = self.by_status.get_mut(statuses[start] as usize) else {
                continue;
            };
            own.rows += (end - start) as i64;
            own.late += count(delays[start..end].iter(), |&delay_s| delay_s >= late_from_s);
            if statuses[start] != CLEAN {
                for &group in conflicts[start..end].iter().filter(|&&group| group != NULL) {
                    self.contesting_rows += 1;
                    self.contested_trips.insert(group);
                }
            }
        }
    }

    fn rows(&self) -> Vec<Tallied> {
        let present = Status::ALL
            .iter()
            .zip(self.by_status)
            .filter(|(_, own)| own.rows > 0);
        let row = |(&status, own): (&Status, OfStatus)| {
            let repeats = match status {
                Status::Flagged => self.contesting_rows - self.contested_trips.len() as i64,
                _ => 0,
            };
            Tallied {
                status,
                values: [own.rows, own.late, own.rows - repeats].map(Some).into(),
            }
        };
        present.map(row).collect()
    }
}

impl Counted {
    fn merge(&mut self, other: &Self) {
        for (own, other) in self.by_status.iter_mut().zip(other.by_status) {
            own.rows += other.rows;
            own.late += other.late;
        }
        self.contesting_rows += other.contesting_rows;
        self.contested_trips.extend(&other.contested_trips);
    }
}

/// The start and end of each stretch of equal values.
#[inline]
pub fn stretches(values: &[i32]) -> impl Iterator<Item = (usize, usize)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        let first = *values.get(start)?;
        let (wide, _) = values[start..].as_chunks::<8>();
        end += 8 * wide
            .iter()
            .take_while(|&&chunk| chunk == [first; 8])
            .count();
        end += values[end..]
            .iter()
            .take_while(|&&value| value == first)
            .count();
        Some((start, end))
    })
}

/// Sums over clean trips.
#[derive(Default, Clone, Copy)]
struct Clean {
    departures: i64,
    early: i64,
    seated: i64,
    late_seats: i64,
    load_seats: i64,
    load_capacity: i64,
}

#[derive(Default)]
pub struct Measured {
    counted: Counted,
    delays: Delays,
    near_misses: i64,
    clean: Clean,
}

impl Clean {
    fn merge(&mut self, other: Self) {
        self.departures += other.departures;
        self.early += other.early;
        self.seated += other.seated;
        self.late_seats += other.late_seats;
        self.load_seats += other.load_seats;
        self.load_capacity += other.load_capacity;
    }
}

impl Sums for Measured {
    const NAMES: &[&str] = &[
        "row_count",
        "late_count",
        "trip_count",
        "near_miss_count",
        "max_delay_s",
        "median_ds",
        "p90_ds",
        "early_count",
        "late_seats",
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
        let statuses = columns.of(Column::Status, &rows);
        for (start, end) in stretches(statuses).filter(|&(start, _)| statuses[start] == CLEAN) {
            let clean = rows.start + start..rows.start + end;
            let [delays, departures, seats, capacities] = [
                Column::ArrivalDelayS,
                Column::DepartureDelayS,
                Column::BookedSeats,
                Column::Capacity,
            ]
            .map(|column| columns.of(column, &clean));
            // Each is at most 65,535, and NULL is below zero.
            let sum_where = |values: &[i32], others: &[i32], least: i32| {
                let kept = values.iter().zip(others).map(|(&value, &other)| {
                    if other >= least {
                        value.max(0) as u32
                    } else {
                        0
                    }
                });
                i64::from(kept.fold(0, u32::wrapping_add))
            };
            self.delays.extend(delays);
            self.near_misses += count(delays.iter(), |delay_s| near_miss.contains(delay_s));
            self.clean.merge(Clean {
                departures: count(departures.iter(), |&delay_s| delay_s != NULL),
                early: count(departures.iter(), |&delay_s| {
                    delay_s != NULL && delay_s < -EARLY_DEPARTURE_S
                }),
                seated: count(seats.iter(), |&seats| seats != NULL),
                late_seats: sum_where(seats, delays, late_from_s),
                load_seats: sum_where(seats, capacities, 1),
                load_capacity: sum_where(capacities, seats, 0),
            });
        }
    }

    fn rows(&self) -> Vec<Tallied> {
        let mut rows = self.counted.rows();
        if let Some(row) = rows.iter_mut().find(|row| row.status == Status::Clean) {
            let sorted = self.delays.sorted();
            let clean = self.clean;
            row.values.extend([
                Some(self.near_misses),
                sorted.max(),
                sorted.percentile_ds(5),
                sorted.percentile_ds(9),
                (clean.departures > 0).then_some(clean.early),
                (clean.seated > 0).then_some(clean.late_seats),
                Some(clean.load_seats),
                Some(clean.load_capacity),
            ]);
        }
        rows
    }

    fn total(groups: &[Self]) -> Option<Self> {
        let mut total = Self::default();
        for group in groups {
            total.counted.merge(&group.counted);
            total.delays.merge(&group.delays);
            total.near_misses += group.near_misses;
            total.clean.merge(group.clean);
        }
        Some(total)
    }
}
