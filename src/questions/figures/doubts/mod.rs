//! Reasons to distrust the export: its times, its names, and whether it has every row.

mod missing;
mod renamed;
mod search;
pub mod shown;

use foldhash::HashSet;

use super::doubt_counts::{self, Seen, read};
use crate::answer::context::Context;
use crate::answer::reply::Doubt;
use crate::error::Result;
use crate::model::capability::WITNESS;
use crate::model::day::DateRange;
use crate::model::doubt::{DoubtCode, Sign};
use crate::model::id::natural_order;
use crate::model::words::{clip, count, list};
use crate::questions::scope::rows::Scope;
use crate::questions::timetable::shared::service_days;
use crate::store::sql;

/// A summary gives this many in full, and names the routes of the rest.
const STATED: usize = 2;
const NAMED: usize = 8;

/// Under the sealed settings. A route has at most one of each code.
pub fn of(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<Doubt>> {
    let cx = &cx.official();
    let mut seen = doubt_counts::of(cx, scope)?;
    let is_always_late = |seen: &Seen| {
        matches!(
            seen.sighting.sign,
            Sign::AlwaysLeavesLate | Sign::AlwaysFarLate
        )
    };
    if let Some(all_day) = scope
        .at_any_hour()
        .filter(|_| seen.iter().any(is_always_late))
    {
        // A clock is not wrong at one time of day only.
        let wider = doubt_counts::of(cx, &all_day)?;
        let routes: HashSet<String> = wider
            .into_iter()
            .filter(is_always_late)
            .map(|seen| seen.route_id)
            .collect();
        seen.retain(|seen| !is_always_late(seen) || routes.contains(&seen.route_id));
    }
    seen.extend(off_timetable(cx, scope)?);
    seen.extend(off_positions(cx, scope)?);
    Ok(in_order(seen))
}

/// For an answer about stops, which the signs in trips' ends say little of.
pub fn of_witness(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Option<Vec<Doubt>>> {
    let doubts = in_order(off_positions(&cx.official(), scope)?);
    Ok(cx.data.capabilities.has(WITNESS).then_some(doubts))
}

fn in_order(mut seen: Vec<Seen>) -> Vec<Doubt> {
    let code = |seen: &Seen| seen.sighting.code();
    seen.sort_by(|a, b| natural_order(&a.route_id, &b.route_id).then(code(a).cmp(&code(b))));
    seen.dedup_by(|a, b| a.route_id == b.route_id && code(a) == code(b));
    let doubt = |Seen { route_id, sighting }| Doubt {
        route_id: clip(&route_id),
        party: None,
        code: sighting.code(),
        explanation: sighting.explanation(),
        suspect_count: sighting.suspect_count,
        trip_count: sighting.trip_count,
    };
    seen.into_iter().map(doubt).collect()
}

/// Those that make a party's statement for these dates incomplete. `column` says who the party is.
pub fn of_party(
    cx: &Context<'_>,
    column: &'static str,
    party: &str,
    dates: DateRange,
) -> Result<Vec<Doubt>> {
    let mut doubts = renamed::of_party(cx, column, party, dates)?;
    doubts.extend(
        missing::of_party(cx, column, party, dates)?.map(|doubt| Doubt {
            party: (column != search::ROUTE_ID).then(|| clip(party)),
            ..doubt
        }),
    );
    Ok(doubts)
}

fn off_positions(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<Seen>> {
    match cx.data.capabilities.has(WITNESS) {
        true => scope.rows(cx, sql!("archive/off_positions.sql"), &[], &[], read),
        false => Ok(Vec::new()),
    }
}

fn off_timetable(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<Seen>> {
    let Some(dates) = service_days::around(cx, scope.covered) else {
        return Ok(Vec::new());
    };
    let parameters = [
        service_days::routes(cx, scope.route)?,
        service_days::days(cx, Some(dates)),
    ];
    let sql = sql!("figures/off_timetable.sql");
    scope.spanned().rows(cx, sql, &[], &parameters, read)
}

/// Sentences, each with a space before it, or nothing.
pub fn in_words(doubts: &[Doubt]) -> String {
    // Both names of a pair have the same doubt.
    let mut doubts: Vec<&Doubt> = doubts.iter().collect();
    doubts.dedup_by(|a, b| a.code == DoubtCode::Renamed && a.explanation == b.explanation);
    let (stated, rest) = doubts.split_at(doubts.len().min(STATED));
    let state = |doubt: &&Doubt| {
        format!(
            " There is a doubt about the {} of {}: {}",
            doubt.code.subject(),
            doubt.whose(),
            doubt.explanation
        )
    };
    let mut text: String = stated.iter().map(state).collect();
    if !rest.is_empty() {
        let names = list(
            rest.iter().map(|doubt| {
                format!(
                    "{} ({})",
                    doubt.whose(),
                    doubt.code.name().replace('_', " ")
                )
            }),
            NAMED,
        );
        text += &format!(" {}: {names}.", count(rest.len() as u64, "more doubt"));
    }
    text
}
