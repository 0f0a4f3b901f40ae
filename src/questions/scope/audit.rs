//! The plain SQL over `trips` that gives what the questions work out from packs.

use super::scope::Scope;
use crate::answer::ask::Ask;
use crate::store::{Sql, sql};

pub const FIGURES: Sql = sql!("audit/figures.sql");
pub const RIDERS: Sql = sql!("audit/riders.sql");
pub const STATUSES: Sql = sql!("audit/statuses.sql");
pub const LATE_DAYS: Sql = sql!("audit/late_days.sql");

/// Selects `scope`'s rows for the queries that follow.
pub fn select(ask: &mut Ask<'_>, scope: &Scope<'_>) {
    let what_if_s = Some(ask.policy.threshold_s)
        .filter(|&threshold_s| threshold_s != ask.data.policy.threshold_s);
    let weekdays = scope.weekdays.map(|days| {
        days.days()
            .map(|day| ((day + 1) % 7).to_string())
            .collect::<String>()
    });
    ask.script
        .set_text(":route_id", scope.route.map(|route| &route.id))
        .set_text(":first_date", scope.dates.map(|dates| dates.from))
        .set_text(":last_date", scope.dates.map(|dates| dates.to))
        .set_text(
            ":vehicle",
            scope.vehicle.as_ref().map(|vehicle| &vehicle.plate),
        )
        .set(":weekdays", weekdays)
        .set(
            ":from_minute",
            scope.window.map(|window| window.from_minute),
        )
        .set(":minutes", scope.window.map(|window| window.minutes))
        .set(":late_threshold_s", what_if_s)
        .run(sql!("audit/scope.sql"));
}

/// Runs `queries` over the selected rows grouped `by`. `part` is where their figures stand in the answer;
/// where exceptions touched it, the first query is run again for `part.adjusted`.
pub fn grouped(ask: &mut Ask<'_>, by: &str, part: &str, queries: &[Sql]) {
    let mut run = |adjusted: Option<i32>, part: &str, queries: &[Sql]| {
        ask.script
            .set_text(":by", Some(by))
            .set(":adjusted", adjusted)
            .set_text(":part", Some(part));
        ask.script.run(sql!("audit/group.sql"));
        for query in queries {
            ask.script.run(*query);
        }
    };
    if ask.touched.has_exceptions() && queries[0] != STATUSES {
        run(Some(1), &format!("{part}.adjusted"), &queries[..1]);
    }
    run(None, part, queries);
}
