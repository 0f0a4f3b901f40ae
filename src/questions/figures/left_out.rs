//! What `without` left out of an answer.

use super::tally::{Tally, part};
use crate::answer::context::Context;
use crate::answer::reply::LeftOut;
use crate::error::Result;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::Grouping;
use crate::store::sql;

/// Under the sealed settings.
pub fn count(cx: &Context<'_>, scope: &Scope<'_>) -> Result<LeftOut> {
    let cx = &cx.official();
    let totals = |scope: &Scope<'_>, path: &str| -> Result<[u64; 3]> {
        Tally::new(scope, Grouping::counted([])).row(
            cx,
            sql!("figures/totals.sql"),
            &[part(path)],
            |row| {
                Ok([
                    row.get("row_count")?,
                    row.get("trip_count")?,
                    row.get("late_count")?,
                ])
            },
        )
    };
    let [rows, trips, late] = totals(&scope.official(), "with what was left out")?;
    let [rows_left, trips_left, late_left] = totals(scope, "without it")?;
    Ok(LeftOut {
        without: scope.without_in_words.clone(),
        row_count: rows - rows_left,
        trip_count: trips - trips_left,
        late_count: late - late_left,
        official_trip_count: trips,
        official_late_count: late,
        is_of_visits: false,
    })
}

/// Of two periods.
pub fn together(own: LeftOut, other: &LeftOut) -> LeftOut {
    LeftOut {
        row_count: own.row_count + other.row_count,
        trip_count: own.trip_count + other.trip_count,
        late_count: own.late_count + other.late_count,
        official_trip_count: own.official_trip_count + other.official_trip_count,
        official_late_count: own.official_late_count + other.official_late_count,
        ..own
    }
}
