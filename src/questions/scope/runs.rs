//! The runs of rows that hold a route or some dates, found without an index.

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::{DateRange, Day};
use crate::store::grouping::RowRun;
use crate::store::sql;

/// The rows of no route, and then each route's.
pub fn each_route(cx: &Context<'_>, whole: RowRun) -> Vec<RowRun> {
    let routes = &cx.data.routes.all;
    let last = routes
        .first()
        .map_or(whole.last, |route| route.rows.first - 1);
    std::iter::once(RowRun { first: 1, last })
        .chain(routes.iter().map(|route| route.rows))
        .collect()
}

/// A route's rows are in order of date, with those that have none first. The seal check proves it.
pub fn within_dates(cx: &Context<'_>, run: RowRun, dates: DateRange) -> Result<RowRun> {
    let held = cx.meta.dates();
    let mut date_of = cx
        .connection
        .prepare_cached(sql!("scope/date_of_row.sql").text)?;
    let mut first_on = |day: Day, mut low: i64| -> Result<i64> {
        let mut high = run.last + 1;
        // Dates often reach past an end of the route, so that end is tried first.
        let mut end = match held {
            Some(held) if day <= held.from => Some(low),
            Some(held) if day > held.to => Some(run.last),
            _ => None,
        };
        while low < high {
            let middle = end.take().unwrap_or(low.midpoint(high));
            let date = date_of.query_row([middle], |row| {
                Ok(row.get_ref(0)?.as_str_or_null()?.and_then(Day::parse))
            })?;
            if date >= Some(day) {
                high = middle
            } else {
                low = middle + 1
            }
        }
        Ok(low)
    };
    let first = first_on(dates.from, run.first)?;
    Ok(RowRun {
        first,
        last: first_on(dates.to.plus(1), first)? - 1,
    })
}
