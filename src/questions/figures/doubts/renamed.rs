//! The doubt `renamed`.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::search::{self, Census, ROUTE_ID, VEHICLE_PLATE, once};
use crate::answer::context::Context;
use crate::answer::reply::Doubt;
use crate::error::Result;
use crate::model::aliases::{ROUTE, VEHICLE};
use crate::model::day::{DateRange, Day};
use crate::model::doubt::DoubtCode;
use crate::model::doubt::renames::{Name, Rename, Sign, Suspects};
use crate::model::words::{clip, count, number, quoted, route_in_words};

/// One for each name of a pair, where the two names were both in use, or the change was made,
/// within `dates`. `column` is the routes', the vehicles' or a kept one.
pub fn of(cx: &Context<'_>, column: &'static str, dates: DateRange) -> Result<Vec<Doubt>> {
    let Some(called) = called(cx, column) else {
        return Ok(Vec::new());
    };
    let census = Census::of(cx, column)?;
    let mut doubts = Vec::new();
    for rename in renames(cx, column, called)?.iter() {
        let pair @ [a, b] = rename.names.map(|place| &census.names[place]);
        let from = a.dates.from.max(b.dates.from);
        let to = a.dates.to.min(b.dates.to).max(from);
        if dates.overlap(DateRange { from, to }).is_none() {
            continue;
        }
        doubts.extend(pair.map(|name| Doubt {
            route_id: clip(if column == ROUTE_ID {
                &name.text
            } else {
                search::route_id(cx, rename.route)
            }),
            party: (column != ROUTE_ID).then(|| clip(&name.text)),
            code: DoubtCode::Renamed,
            explanation: explanation(called, pair, rename.sign),
            suspect_count: b.share.total,
            trip_count: a.share.total + b.share.total,
        }));
    }
    Ok(doubts)
}

/// Of the party's own name, and of the routes that it ran on these dates.
pub fn of_party(
    cx: &Context<'_>,
    column: &'static str,
    party: &str,
    dates: DateRange,
) -> Result<Vec<Doubt>> {
    let name = clip(party);
    let mut of_routes = of(cx, ROUTE_ID, dates)?;
    if column == ROUTE_ID || of_routes.is_empty() {
        of_routes.retain(|doubt| doubt.route_id == name);
    } else {
        let served = Served::of(cx, column)?;
        let own = served.0.get(party).into_iter().flatten();
        let routes: HashSet<String> = own
            .filter(|(_, day)| dates.contains(*day))
            .map(|&(route, _)| clip(search::route_id(cx, route)))
            .collect();
        of_routes.retain(|doubt| routes.contains(&doubt.route_id));
        of_routes.dedup_by(|a, b| a.explanation == b.explanation);
    }
    let mut own = of(cx, column, dates)?;
    own.retain(|doubt| doubt.party.as_ref() == Some(&name));
    Ok([own, of_routes].concat())
}

/// By party, each route that it ran, with the day.
struct Served(HashMap<String, HashSet<(u32, Day)>>);

impl Served {
    fn of(cx: &Context<'_>, column: &'static str) -> Result<Arc<Self>> {
        let census = Census::of(cx, column)?;
        once(cx, column, |cx| {
            let mut served = vec![HashSet::default(); census.names.len() + 1];
            for run in census.runs(cx)? {
                served[run.name as usize].insert((run.route, run.day));
            }
            Ok(Self(census.by_name(served).collect()))
        })
    }
}

/// What an aliases file calls `column`, if it has two values or more.
fn called<'a>(cx: &Context<'a>, column: &str) -> Option<&'a str> {
    if column == ROUTE_ID {
        return (cx.data.routes.all.len() > 1).then_some(ROUTE);
    }
    if column == VEHICLE_PLATE {
        return Some(VEHICLE);
    }
    let kept = cx.data.kept.iter().find(|kept| kept.slot() == column)?;
    (kept.value_count > 1).then_some(&kept.name)
}

fn explanation(called: &str, [a, b]: [&Name; 2], sign: Sign) -> String {
    let [first, second] = [a, b].map(|name| match called {
        ROUTE => route_in_words(&name.text),
        _ => quoted(&name.text),
    });
    let [first_trips, second_trips] = [a, b].map(|name| count(name.share.total, "trip"));
    let seen = match sign {
        Sign::Spelling => format!(
            "{first} ({first_trips}) and {second} ({second_trips}) have nearly the same name."
        ),
        Sign::Handover => format!(
            "From {}, {second} runs buses and departures that were those of {first}.",
            b.dates.from
        ),
        Sign::LateTrips => format!(
            "{second} was late on {} of {second_trips}, and runs on the buses of {first}.",
            number(b.share.late)
        ),
    };
    format!(
        "{seen} If they are one {}, neither has all of its trips. An aliases file can join them, or say that they are two.",
        called.replace('_', " ")
    )
}

/// The names are places in the census of `column`.
fn renames(cx: &Context<'_>, column: &'static str, called: &str) -> Result<Arc<Vec<Rename>>> {
    let census = Census::of(cx, column)?;
    once(cx, column, |cx| {
        let suspects = Suspects::among(&census.names, column == ROUTE_ID);
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        let mut renames = suspects.confirmed(&census.runs(cx)?);
        // Two names that the aliases both give are known to be two.
        let is_given = |place: usize| {
            (cx.data.aliases)
                .name_of(called, &census.names[place].text)
                .is_some()
        };
        renames.retain(|rename| !rename.names.into_iter().all(is_given));
        Ok(renames)
    })
}
