//! One route's running totals: what sql/figures/daily.sql gives it.

use std::ops::Range;

use super::block::Column;
use super::sums::{CLEAN, Columns, Sums, Tallied};
use crate::model::policy::Policy;
use crate::model::stats::Share;
use crate::model::stats::days::Days;
use crate::model::trip::Status;

/// A route's rows come in order of date.
#[derive(Default)]
pub struct Daily {
    earlier: Days,
    day_no: i32,
    day: Share,
}

impl Sums for Daily {
    const NAMES: &[&str] = &[
        "day_count",
        "trip_count",
        "late_count",
        "late_squares",
        "products",
        "trip_squares",
    ];
    const READS: &[Column] = &[Column::Day, Column::Status, Column::ArrivalDelayS];

    #[inline]
    fn add(&mut self, columns: &Columns, rows: Range<usize>, policy: &Policy) {
        let late_from_s = policy.late_from_s();
        let days = columns.of(Column::Day, &rows);
        let statuses = columns.of(Column::Status, &rows);
        let delays = columns.of(Column::ArrivalDelayS, &rows);
        let mut day = self.day;
        for ((&day_no, &status), &delay_s) in days.iter().zip(statuses).zip(delays) {
            if day_no != self.day_no {
                self.earlier.add(std::mem::take(&mut day));
                self.day_no = day_no;
            }
            day.total += u64::from(status == CLEAN);
            day.late += u64::from((status == CLEAN) & (delay_s >= late_from_s));
        }
        self.day = day;
    }

    fn rows(&self) -> Vec<Tallied> {
        let mut days = self.earlier;
        days.add(self.day);
        let sums = [
            days.count,
            days.share.total,
            days.share.late,
            days.late_squares,
            days.products,
            days.total_squares,
        ];
        let row = Tallied {
            status: Status::Clean,
            values: sums.map(|sum| Some(sum as i64)).into(),
        };
        Vec::from_iter((days.count > 0).then_some(row))
    }
}
