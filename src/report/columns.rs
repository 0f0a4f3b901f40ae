//! The share of trips not on time, as a column for each day, week or month.

use serde::Serialize;

use super::scale::{Axis, along};
use crate::model::policy::Verdict;
use crate::questions::figures::measures::Measures;

/// The most that have room for a figure and a date each, on a phone.
const LABELS: usize = 7;

#[derive(Serialize)]
pub struct Columns {
    by: String,
    columns: Vec<Column>,
    bar_width: f64,
    axis: Axis,
}

#[derive(Serialize)]
struct Column {
    x: f64,
    middle: f64,
    label: String,
    is_labelled: bool,
    is_marked: bool,
    /// It neither met nor missed the target, whichever side of the line it is on.
    is_undecided: bool,
    /// As the verdict counts them, with the cancelled trips that count against.
    not_on_time_count: u64,
    trip_count: u64,
    pct: f64,
}

/// A day, week or month that has trips to judge.
pub struct Period<'a> {
    pub label: String,
    /// It is drawn in the strong colour.
    pub is_marked: bool,
    pub measures: &'a Measures,
}

impl Columns {
    pub fn of(by: &str, periods: Vec<Period<'_>>, target_pct: f64) -> Self {
        let count = periods.len();
        let x = |place: f64| along(place, 0.0, count as f64);
        let column = |(place, period): (usize, Period<'_>)| Column {
            x: x(place as f64 + 0.1),
            middle: x(place as f64 + 0.5),
            label: period.label,
            is_labelled: (count - 1 - place).is_multiple_of(count.div_ceil(LABELS)),
            is_marked: period.is_marked,
            is_undecided: !matches!(
                period.measures.verdict,
                Verdict::MetTarget | Verdict::MissedTarget
            ),
            not_on_time_count: period.measures.basis.not_on_time_count,
            trip_count: period.measures.trip_count - period.measures.late_count
                + period.measures.basis.not_on_time_count,
            pct: period.measures.basis.not_on_time_pct.unwrap_or_default(),
        };
        let columns: Vec<Column> = periods.into_iter().enumerate().map(column).collect();
        let shares = columns.iter().map(|column| column.pct);
        Self {
            by: by.into(),
            bar_width: x(0.8),
            axis: Axis::over(shares.chain([100.0 - target_pct]), 3.0),
            columns,
        }
    }
}
