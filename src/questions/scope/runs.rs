//! The runs of rows that hold a route or some dates, found without an index.

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::DateRange;
use crate::store::columns;
use crate::store::grouping::RowRun;

/// The rows of no route, and then each route's.
pub fn each_route(cx: &Context<'_>, whole: RowRun) -> Vec<RowRun> {
    let routes = &cx.data.routes;
    let last = routes.rows_of_none().last.min(whole.last);
    std::iter::once(RowRun { first: 1, last })
        .chain(routes.all.iter().map(|route| route.rows))
        .collect()
}

/// Those rows of a route that have one of the `dates`.
pub fn within_dates(cx: &Context<'_>, run: RowRun, dates: DateRange) -> Result<RowRun> {
    let first_from = |day| columns::first_row_from(cx.data, cx.connection, run, day);
    Ok(RowRun {
        first: first_from(dates.from)?,
        last: first_from(dates.to.plus(1))? - 1,
    })
}
