//! One group's running totals: what sql/figures/counted.sql gives it, and what every measure has in common.

use std::ops::{Index, IndexMut, Range};

use foldhash::HashSet;

use super::block::{Column, MOST_COLUMNS, NULL};
use crate::model::policy::Policy;
use crate::model::trip::Status;

pub const CLEAN: i32 = Status::Clean as i32;

/// What tells contested trips apart. These are read only of a block that has one.
pub const OF_CONFLICTS: [Column; 2] = [Column::LocalMinute, Column::ScheduledRunS];

/// The columns of some rows, with [`NULL`] for no value. Those that nothing needs are empty.
#[derive(Default)]
pub struct Columns([Vec<i32>; MOST_COLUMNS]);

impl Columns {
    #[inline]
    pub fn of(&self, column: Column, rows: &Range<usize>) -> &[i32] {
        &self[column][rows.clone()]
    }

    /// Each stretch of `rows` that has one status.
    #[inline]
    pub fn by_status(&self, rows: Range<usize>) -> impl Iterator<Item = (i32, Range<usize>)> {
        let statuses = &self[Column::Status][..rows.end];
        let mut end = rows.start;
        std::iter::from_fn(move || {
            let start = end;
            let status = *statuses.get(start)?;
            let (wide, _) = statuses[start..].as_chunks::<8>();
            end += 8 * wide
                .iter()
                .take_while(|&&chunk| chunk == [status; 8])
                .count();
            end += statuses[end..]
                .iter()
                .take_while(|&&next| next == status)
                .count();
            Some((status, start..end))
        })
    }
}

/// By a [`Column`], or by its place in a block.
impl<C: Into<usize>> Index<C> for Columns {
    type Output = Vec<i32>;

    #[inline]
    fn index(&self, column: C) -> &Vec<i32> {
        &self.0[column.into()]
    }
}

impl<C: Into<usize>> IndexMut<C> for Columns {
    fn index_mut(&mut self, column: C) -> &mut Vec<i32> {
        &mut self.0[column.into()]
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

    /// Another group has begun. Where groups are routes, no more rows will come.
    fn pause(&mut self) {}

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
    /// Each as its conflict group and its scheduled times.
    contested_trips: HashSet<[i32; 3]>,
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
        for (status, rows) in columns.by_status(rows) {
            let Some(own) = self.by_status.get_mut(status as usize) else {
                continue;
            };
            let delays = columns.of(Column::ArrivalDelayS, &rows);
            own.rows += rows.len() as i64;
            own.late += count(delays.iter(), |&delay_s| delay_s >= late_from_s);
            if status != CLEAN {
                let conflicts = &columns[Column::ConflictGroup];
                for row in rows.filter(|&row| conflicts[row] != NULL) {
                    let [minute, run_s] = OF_CONFLICTS.map(|column| columns[column][row]);
                    self.contesting_rows += 1;
                    self.contested_trips.insert([conflicts[row], minute, run_s]);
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
            let repeats = self.contesting_rows - self.contested_trips.len() as i64;
            let trips = own.rows - i64::from(status == Status::Flagged) * repeats;
            Tallied {
                status,
                values: [own.rows, own.late, trips].map(Some).into(),
            }
        };
        present.map(row).collect()
    }
}

impl Counted {
    pub fn merge(&mut self, other: &Self) {
        for (own, other) in self.by_status.iter_mut().zip(other.by_status) {
            own.rows += other.rows;
            own.late += other.late;
        }
        self.contesting_rows += other.contesting_rows;
        self.contested_trips.extend(&other.contested_trips);
    }
}
