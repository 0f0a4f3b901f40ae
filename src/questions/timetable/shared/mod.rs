//! What the timetable's tools share: naming a stop, a route or a moment, and reading a run.

pub mod calls;
pub mod delivered;
pub mod fares;
pub mod routes;
pub mod stop_search;
pub mod stops;
pub mod when;

use rusqlite::Row;
use rusqlite::types::Value;

use crate::answer::ask::Ask;
use crate::error::Result;
use crate::store::Sql;

/// Runs `sql` and adds it to the answer's audit script, so that the script is what really ran.
pub fn audited<T>(
    ask: &mut Ask<'_>,
    sql: Sql,
    parameters: &[(&'static str, Value)],
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    audit(ask, sql, parameters);
    ask.rows(sql, parameters, read)
}

/// The same for a query that always gives one row.
pub fn audited_row<T>(
    ask: &mut Ask<'_>,
    sql: Sql,
    parameters: &[(&'static str, Value)],
    read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<T> {
    audit(ask, sql, parameters);
    ask.row(sql, parameters, read)
}

pub fn audit(ask: &mut Ask<'_>, sql: Sql, parameters: &[(&'static str, Value)]) {
    parameters
        .iter()
        .fold(&mut ask.script, |script, (name, value)| {
            script.set(name, value.clone())
        })
        .run(sql);
}

/// An excluded row may be the very trip, stop or rule that was asked about.
pub fn note_exclusions(ask: &mut Ask<'_>) {
    let excluded = ask.data.sealed.meta.count("feed_rows_excluded");
    if excluded > 0 {
        let rows = crate::model::words::count(excluded, "row");
        ask.caveat(format!(
            "Ingest excluded {rows} of the feed, which could change this; see get_feed_report."
        ));
    }
}
