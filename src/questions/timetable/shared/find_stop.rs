//! Finds the stop that a person means.

use rusqlite::types::Value;

use super::stop_search::{self, MAX_MATCHES};
use super::stops::{Stop, StopName};
use crate::answer::argument::{Argument, Kind};
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::id::fold;
use crate::model::place_name::plain;
use crate::model::words::quoted;
use crate::store::sql;

pub const STOP: Argument = Argument::new(
    "stop",
    "stop",
    Kind::Text,
    "A stop or station: its id, its code or its name. A station stands for all its platforms.",
);
pub const FROM: Argument = Argument::new(
    "from_stop",
    "from",
    Kind::Text,
    "Where it starts: a stop or station's id, code or name.",
)
.positional();
pub const TO: Argument = Argument::new(
    "to_stop",
    "to",
    Kind::Text,
    "Where it ends: a stop or station's id, code or name.",
)
.positional();

const CANDIDATES_SHOWN: usize = 20;

pub fn by_key(kind: &str, key: String) -> [(&'static str, Value); 2] {
    [(":kind", kind.to_owned().into()), (":key", key.into())]
}

/// For an argument that may be left out.
pub fn optional(cx: &Context<'_>, text: Option<&str>) -> Outcome<Option<Stop>> {
    text.map(|text| find(cx, text)).transpose()
}

/// An id wins over a code, a code over a whole name, and that over some words of a name.
pub fn find(cx: &Context<'_>, text: &str) -> Outcome<Stop> {
    let mut found = Vec::new();
    for (kind, key) in [
        ("id", fold(text)),
        ("code", fold(text)),
        ("name", plain(text)),
    ] {
        let stops: Vec<(u32, String)> = cx.look_up(
            sql!("timetable/stops_by_key.sql"),
            &by_key(kind, key.clone())[..],
            |row| row.try_into(),
        )?;
        // GTFS ids may differ by letter case alone.
        let exact = stops.iter().find(|stop| stop.1 == text);
        found = exact.map_or_else(
            || stops.iter().map(|stop| stop.0).collect(),
            |stop| vec![stop.0],
        );
        if let ("name", &[place_no]) = (kind, found.as_slice()) {
            found = part_named(cx, place_no, &key)?;
        }
        if !found.is_empty() {
            break;
        }
    }
    if found.is_empty() {
        found = stop_search::by_words(cx, &plain(text))?;
    }
    let reason = match found.as_slice() {
        [only] => return Ok(served(cx, *only)?),
        [] => {
            found = stop_search::by_near_spelling(cx, &plain(text))?;
            format!("No stop matches {}.", quoted(text))
        }
        several if several.len() > MAX_MATCHES => {
            format!("{} could mean over {MAX_MATCHES} stops.", quoted(text))
        }
        several => format!("{} could mean {} stops.", quoted(text), several.len()),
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

/// The place, unless `name` is only that of some of its platforms.
fn part_named(cx: &Context<'_>, place_no: u32, name: &str) -> Result<Vec<u32>> {
    let (place, is_named) = (Stop::numbered(cx, place_no)?, |stop: &StopName| {
        stop.stop_name.as_deref().map(plain).as_deref() == Some(name)
    });
    let (named, others): (Vec<_>, Vec<_>) = place
        .platforms(cx)?
        .into_iter()
        .partition(|platform| is_named(&platform.1));
    let is_whole = is_named(&place.name) || others.is_empty();
    Ok(if is_whole {
        vec![place_no]
    } else {
        named.into_iter().map(|platform| platform.0).collect()
    })
}

/// An entrance or a boarding area stands for the station or platform that it belongs to.
fn served(cx: &Context<'_>, stop_no: u32) -> Result<Stop> {
    let stop = Stop::numbered(cx, stop_no)?;
    stop.parent_no
        .filter(|_| stop.location_type > 1)
        .map_or(Ok(stop), |parent_no| Stop::numbered(cx, parent_no))
}

/// Stops with one name are told apart by what calls there.
fn candidate(cx: &Context<'_>, stop_no: u32) -> Result<(String, String)> {
    let stop = Stop::numbered(cx, stop_no)?;
    let routes = crate::model::words::list(stop.routes(cx)?.into_iter().map(|route| route.1), 3);
    let routes = if routes.is_empty() {
        "no service".into()
    } else {
        routes
    };
    Ok((
        stop.name.stop_id,
        format!("{} ({routes})", stop.name.stop_name.unwrap_or_default()),
    ))
}
