//! Reasons to distrust the times behind a verdict.

use rusqlite::Row;

use super::tally::Tally;
use crate::answer::context::Context;
use crate::answer::reply::Doubt;
use crate::error::Result;
use crate::model::capability::{SERVICE_DELIVERED, WITNESS};
use crate::model::clock::date_number;
use crate::model::day::DateRange;
use crate::model::doubt::{Sighting, Sign};
use crate::model::id::natural_order;
use crate::model::words::{clip, count, list, route_in_words};
use crate::questions::scope::rows::Scope;
use crate::questions::timetable::shared::delivered::{Subject, compared_part};
use crate::store::grouping::{Grouping, Measure};
use crate::store::sql;
use crate::store::statement::{json_list, named};

/// A summary gives this many in full, and names the routes of the rest.
const STATED: usize = 2;
const NAMED: usize = 8;

pub fn signs() -> Grouping {
    Grouping::by_route(Measure::Signs)
}

/// Of a tally of [`signs`] under the sealed settings. A route has at most one of each code.
pub fn find(cx: &Context<'_>, signs: &Tally<'_>) -> Result<Vec<Doubt>> {
    let mut seen = signs.rows(cx, sql!("figures/doubts.sql"), &[], read)?;
    seen.extend(off_timetable(cx, signs.scope)?);
    seen.extend(off_positions(cx, signs.scope)?);
    Ok(in_order(seen))
}

/// For an answer about stops, which the signs in trips' ends say little of.
pub fn of_witness(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Option<Vec<Doubt>>> {
    let doubts = in_order(off_positions(&cx.official(), scope)?);
    Ok(cx.data.capabilities.has(WITNESS).then_some(doubts))
}

fn in_order(mut seen: Vec<(String, Sighting)>) -> Vec<Doubt> {
    seen.sort_by(|(a, of_a), (b, of_b)| natural_order(a, b).then(of_a.code().cmp(&of_b.code())));
    seen.dedup_by(|(a, of_a), (b, of_b)| a == b && of_a.code() == of_b.code());
    let doubt = |(route_id, sighting): (String, Sighting)| Doubt {
        route_id: clip(&route_id),
        code: sighting.code(),
        explanation: sighting.explanation(),
        suspect_count: sighting.suspect_count,
        trip_count: sighting.trip_count,
    };
    seen.into_iter().map(doubt).collect()
}

pub fn of(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<Doubt>> {
    let cx = &cx.official();
    find(cx, &Tally::of(cx, scope, signs())?)
}

fn read(row: &Row<'_>) -> rusqlite::Result<(String, Sighting)> {
    let sighting = Sighting {
        sign: named(row, "sign", Sign::from_name)?,
        suspect_count: row.get("suspect_count")?,
        trip_count: row.get("trip_count")?,
        size_s: row.get("size_s")?,
    };
    Ok((row.get("key")?, sighting))
}

fn off_positions(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<(String, Sighting)>> {
    match cx.data.capabilities.has(WITNESS) {
        true => scope.rows(cx, sql!("archive/off_positions.sql"), &[], &[], read),
        false => Ok(Vec::new()),
    }
}

fn off_timetable(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<(String, Sighting)>> {
    let Some(dates) = scope
        .covered
        .filter(|_| cx.data.capabilities.has(SERVICE_DELIVERED))
    else {
        return Ok(Vec::new());
    };
    let subject = match scope.route {
        Some(route) => Subject::linked_to(cx, &route.id)?,
        None => Some(Subject::network(cx)),
    };
    // The timetable may have a night trip under the day before or after.
    let dates = compared_part(
        cx,
        DateRange {
            from: dates.from.plus(-1),
            to: dates.to.plus(1),
        },
    );
    let is_wall_clock = cx.meta.parsed("wall_clock") == Some(true);
    let clock = cx.meta.feed_clock();
    let days = dates.days().map(|day| {
        [
            date_number(day),
            if is_wall_clock {
                day.midnight_s()
            } else {
                clock.origin(day)
            },
        ]
    });
    let parameters = [
        (
            ":routes",
            json_list(
                subject
                    .map(|subject| subject.route_numbers)
                    .unwrap_or_default(),
            ),
        ),
        (":days", json_list(days.collect::<Vec<_>>())),
    ];
    scope.spanned().rows(
        cx,
        sql!("figures/off_timetable.sql"),
        &[],
        &parameters,
        read,
    )
}

/// Sentences, each with a space before it, or nothing.
pub fn in_words(doubts: &[Doubt]) -> String {
    let (stated, rest) = doubts.split_at(doubts.len().min(STATED));
    let state = |doubt: &Doubt| {
        format!(
            " There is a doubt about the times of {}: {}",
            route_in_words(&doubt.route_id),
            doubt.explanation
        )
    };
    let mut text: String = stated.iter().map(state).collect();
    if !rest.is_empty() {
        let names = list(
            rest.iter().map(|doubt| {
                format!(
                    "{} ({})",
                    route_in_words(&doubt.route_id),
                    doubt.code.name().replace('_', " ")
                )
            }),
            NAMED,
        );
        text += &format!(" {}: {names}.", count(rest.len() as u64, "more doubt"));
    }
    text
}
