//! A row or two dated far from all the others is likelier a slip than a day of service. Such a row loses its date, so
//! that it cannot stretch the file's dates or move "this week", and so that it is a doubt on every date.

use std::ops::RangeInclusive;

use super::ledger::{Flag, Ledger, stored_day};
use crate::model::day::Day;
use crate::model::flag::{Code, Severity};
use crate::model::trip::{Field, Status};

/// Dates are far apart from this many days, and from four times the file's usual step.
const FAR_DAYS: u16 = 14;
/// From this many, even a whole day of a very small service is in doubt.
const VERY_FAR_DAYS: u16 = 90;

/// A clock that was reset gives these dates to any number of rows.
const DAYS_OF_1970: usize = 365;

/// A date, in days since 1970, and its rows.
type Date = (u16, u64);

pub fn flag(ledger: &mut Ledger) {
    let mut row_counts = vec![0; usize::from(u16::MAX) + 1];
    for place in 0..ledger.rows.len() {
        if ledger.rows[place].day.is_none() {
            restore(ledger, place);
        }
        row_counts[usize::from(ledger.rows[place].day_no())] += 1;
    }
    let has_reset_clock = row_counts[1..DAYS_OF_1970].iter().any(|&rows| rows > 0);
    let dates = (0..=u16::MAX).zip(row_counts).skip(DAYS_OF_1970);
    let dates: Vec<Date> = dates.filter(|&(_, rows)| rows > 0).collect();
    let is_needed = |usual: &RangeInclusive<u16>| {
        has_reset_clock || dates.iter().any(|(day, _)| !usual.contains(day))
    };
    let Some(usual) = usual_dates(&dates).filter(is_needed) else {
        return;
    };
    for place in 0..ledger.rows.len() {
        let row = &ledger.rows[place];
        if let Some(day) = row.service_day().filter(|_| !usual.contains(&row.day_no())) {
            ledger.amend(place, |row, flags| {
                let flag = Flag::new(Code::LoneDate, Some(Field::ServiceDate), &day.to_string());
                flags.push(match row.declared {
                    Some(Status::NotInService) => flag.with_severity(Severity::Warn),
                    _ => flag,
                });
                row.day = None;
            });
        }
    }
}

/// A row that was alone in an earlier sealed file may have company now.
fn restore(ledger: &mut Ledger, place: usize) {
    let is_lone = |flag: &Flag| flag.code == Code::LoneDate;
    let flags = ledger.flags_of(&ledger.rows[place]);
    let flag = flags.iter().find(|flag| is_lone(flag));
    if let Some(day) = flag.and_then(|flag| Day::parse(&flag.text)) {
        ledger.amend(place, |row, flags| {
            flags.retain(|flag| !is_lone(flag));
            row.day = stored_day(day);
        });
    }
}

/// The dates without the lone ones at either end.
fn usual_dates(dates: &[Date]) -> Option<RangeInclusive<u16>> {
    let steps = dates.array_windows().map(|[a, b]| b.0 - a.0).collect();
    // With two or three dates, the steps may be those to the slips.
    let usual_step = median::<u16>(steps).filter(|_| dates.len() > 3);
    let far = FAR_DAYS.max(usual_step.unwrap_or(1).saturating_mul(4));
    let rows_of = |dates: &[Date]| dates.iter().map(|date| date.1).sum::<u64>();
    let usual_rows = median(dates.iter().map(|date| date.1).collect())?;
    let is_lone = |run: &[Date], distance: u16| {
        let rows = rows_of(run);
        let is_few = rows <= (usual_rows / 10).max(2);
        is_few && (rows < usual_rows || distance >= VERY_FAR_DAYS)
    };
    let runs: Vec<&[Date]> = dates.chunk_by(|a, b| b.0 - a.0 < far).collect();
    let busiest = runs.iter().max_by_key(|run| rows_of(run))?;
    let (from, to) = (busiest.first()?.0, busiest.last()?.0);
    let is_kept = |run: &&[Date]| {
        let distance = run[0].0.abs_diff(run[0].0.clamp(from, to));
        distance == 0 || !is_lone(run, distance)
    };
    let kept = &runs[runs.iter().position(is_kept)?..=runs.iter().rposition(is_kept)?];
    let kept_rows: u64 = kept.iter().map(|run| rows_of(run)).sum();
    // Over one row in five is too many to be slips.
    let kept = if 5 * kept_rows >= 4 * rows_of(dates) {
        kept
    } else {
        &runs
    };
    Some(kept.first()?.first()?.0..=kept.last()?.last()?.0)
}

fn median<T: Ord + Copy>(mut values: Vec<T>) -> Option<T> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}
