//! Finds the place that a person means.

use std::collections::BTreeSet;

use super::places::{Place, WHOLE_PLACE};
use super::routes::Routes;
use super::stop_search::{MAX_MATCHES, StopSearch, by_key};
use super::stops::{Stop, StopName};
use crate::answer::argument::Argument;
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::id::fold;
use crate::model::mode::Modes;
use crate::model::place_name::plain;
use crate::model::spelling::Fit;
use crate::model::words::{clip_to, list, quoted};
use crate::store::sql;

pub const STOP: Argument = Argument::text(
    "A stop or station: its id, its code or its name. A station stands for all its platforms.",
)
.named("stop");
pub const FROM: Argument = Argument::text("Where it starts: a stop or station's id, code or name.")
    .named("from_stop")
    .with_flag("from")
    .positional();
pub const TO: Argument = Argument::text("Where it ends: a stop or station's id, code or name.")
    .named("to_stop")
    .with_flag("to")
    .positional();

const CANDIDATES_SHOWN: usize = 20;

/// For an argument that may be left out.
pub fn optional(
    cx: &Context<'_>,
    text: Option<&str>,
    modes: Option<&Modes>,
) -> Outcome<Option<Place>> {
    text.map(|text| find(cx, text, modes)).transpose()
}

/// An id wins over a code, a code over a whole name, and that over some words of a name. A name is first looked
/// for among the places that `modes` serve.
pub fn find(cx: &Context<'_>, text: &str, modes: Option<&Modes>) -> Outcome<Place> {
    let mut found = by_id_or_code(cx, text)?;
    if let [only] = found[..] {
        return Ok(Place::only(cx, served(cx, only)?)?);
    }
    if let Some(id) = text.strip_prefix(WHOLE_PLACE).filter(|_| found.is_empty()) {
        found = by_id_or_code(cx, id)?;
    }
    let anywhere = StopSearch::new(cx, None)?;
    found = anywhere.one_per_place(found, |&stop_no| stop_no)?;
    if found.is_empty() && modes.is_some() {
        found = by_name(cx, &StopSearch::new(cx, modes)?, text)?;
    }
    if found.is_empty() {
        found = by_name(cx, &anywhere, text)?;
    }
    let reason = match found[..] {
        [only] => return Ok(Place::whole(cx, served(cx, only)?.stop_no)?),
        [] => {
            found = anywhere.by_near_spelling(text)?;
            format!("No stop matches {}.", quoted(text))
        }
        _ if found.len() > MAX_MATCHES => {
            format!("{} could mean over {MAX_MATCHES} stops.", quoted(text))
        }
        _ => format!("{} could mean {} stops.", quoted(text), found.len()),
    };
    let candidates = found
        .iter()
        .take(CANDIDATES_SHOWN)
        .map(|&stop_no| candidate(cx, stop_no));
    let refusal = Refusal::new(
        reason,
        "Ask again with a stop's id; see candidates, or use search_stops.",
    );
    Err(refusal
        .with_candidates(candidates.collect::<Result<Vec<_>>>()?)
        .into())
}

/// Each with its id.
fn keyed(cx: &Context<'_>, kind: &str, key: String) -> Result<Vec<(u32, String)>> {
    cx.look_up(
        sql!("timetable/stops_by_key.sql"),
        &by_key(kind, key)[..],
        |row| row.tuple(),
    )
}

pub fn by_id_or_code(cx: &Context<'_>, text: &str) -> Result<Vec<u32>> {
    let mut stops = keyed(cx, "id", fold(text))?;
    // GTFS ids may differ by letter case alone.
    if stops.iter().any(|(_, id)| id == text) {
        stops.retain(|(_, id)| id == text);
    }
    if stops.is_empty() {
        stops = keyed(cx, "code", fold(text))?;
    }
    Ok(stops.into_iter().map(|(stop_no, _)| stop_no).collect())
}

/// One stop of each place that matches in the first way that any does.
fn by_name(cx: &Context<'_>, search: &StopSearch<'_>, text: &str) -> Result<Vec<u32>> {
    let name = plain(text);
    let as_typed = keyed(cx, "name", name.clone())?
        .into_iter()
        .map(|(stop_no, _)| stop_no);
    let mut found = search.one_per_place(as_typed.collect(), |&stop_no| stop_no)?;
    if let [only] = found[..] {
        return search.one_per_place(part_named(cx, only, &name)?, |&stop_no| stop_no);
    }
    if found.is_empty() {
        found = search.one_per_place(search.by_other_name(text)?, |&stop_no| stop_no)?;
    }
    for fit in [Fit::Whole, Fit::Start] {
        if found.is_empty() {
            found = search.by_words(text, fit, MAX_MATCHES)?;
        }
    }
    Ok(found)
}

/// The place, unless `name` is only that of some of its platforms.
fn part_named(cx: &Context<'_>, place_no: u32, name: &str) -> Result<Vec<u32>> {
    let place = Stop::numbered(cx, place_no)?;
    let is_named = |stop: &StopName| stop.stop_name.as_deref().map(plain).as_deref() == Some(name);
    let (named, others): (Vec<_>, Vec<_>) = place
        .platforms(cx)?
        .into_iter()
        .partition(|(_, platform)| is_named(platform));
    let is_whole = is_named(&place.name) || others.is_empty();
    Ok(if is_whole {
        vec![place_no]
    } else {
        named.into_iter().map(|(stop_no, _)| stop_no).collect()
    })
}

/// An entrance or a boarding area stands for the station or platform that it belongs to.
fn served(cx: &Context<'_>, stop_no: u32) -> Result<Stop> {
    let stop = Stop::numbered(cx, stop_no)?;
    stop.parent_no
        .filter(|_| stop.location_type > 1)
        .map_or(Ok(stop), |parent_no| Stop::numbered(cx, parent_no))
}

/// Places with one name are told apart by what calls there, and by where they are.
fn candidate(cx: &Context<'_>, stop_no: u32) -> Result<(String, String)> {
    let place = Place::whole(cx, stop_no)?;
    let routes = Routes::of(cx)?;
    let calling = place.route_nos(cx)?;
    let lines = routes.each(&calling).map(|route| {
        let mode = route
            .mode()
            .map(|mode| format!("{mode} "))
            .unwrap_or_default();
        format!("{mode}{}", clip_to(route.name(), 12))
    });
    let lines = list(lines.collect::<BTreeSet<_>>(), 2);
    let lines = if lines.is_empty() {
        "no service".into()
    } else {
        lines
    };
    let position = place
        .stop
        .point
        .map(|point| format!(" at {:.4},{:.4}", point.lat(), point.lon()));
    let name = clip_to(place.stop.name.stop_name.as_deref().unwrap_or_default(), 50);
    Ok((
        place.id(),
        format!("{name}{} ({lines})", position.unwrap_or_default()),
    ))
}
