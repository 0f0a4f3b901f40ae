//! The stops of a town or district. GTFS has no towns, so this goes by the stops' names.

use super::places::Place;
use super::stop_search::StopSearch;
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::spelling::{Fit, Name, Wording};
use crate::model::words::quoted;

/// More than any city has.
const MAX_PLACES: usize = 50_000;

/// One stop of each place. "Falkensee, Rathaus" and "Rathaus (Falkensee)" are in Falkensee; "Nauen, Falkensee Weg" is
/// only if no stop has it in that position.
pub fn find(cx: &Context<'_>, town: &str) -> Outcome<Vec<u32>> {
    let search = StopSearch::new(cx, None)?;
    let wordings = Wording::all(town, Fit::Whole);
    let names_it = |part: &str| {
        let part = Name::new(part);
        wordings.iter().any(|wording| wording.is_town_in(&part))
    };
    let mentioning = search.by_words(town, Fit::Whole, MAX_PLACES)?;
    if mentioning.len() > MAX_PLACES {
        let reason = format!(
            "Too many stops have {} in their name for it to be a town.",
            quoted(town)
        );
        return Err(Refusal::new(
            reason,
            "Name a town or district, or give a point as \"lat,lon\".",
        )
        .into());
    }
    let mut in_position = Vec::new();
    let mut elsewhere = Vec::new();
    for stop_no in mentioning {
        let names = search.names(stop_no)?;
        if names.iter().any(|name| town_parts(name).any(names_it)) {
            in_position.push(stop_no);
        } else if names.iter().any(|name| names_it(name)) {
            elsewhere.push(stop_no);
        }
    }
    let found = if in_position.is_empty() {
        elsewhere
    } else {
        in_position
    };
    if found.is_empty() {
        let reason = format!(
            "No stop's name has {} as its town or district.",
            quoted(town)
        );
        let possible = "Give place as \"lat,lon\" with radius_m, or see with search_stops how the feed names its stops.";
        return Err(Refusal::new(reason, possible).into());
    }
    Ok(found)
}

/// What stands before the first comma, and what follows an opening bracket.
fn town_parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(',').take(1).chain(name.split('(').skip(1))
}

/// Where vehicles call for any of the places of `stop_nos`.
pub fn calling_points(cx: &Context<'_>, stop_nos: &[u32]) -> Result<Vec<u32>> {
    let mut points = Vec::new();
    for &stop_no in stop_nos {
        points.extend(Place::whole(cx, stop_no)?.calling_points);
    }
    Ok(points)
}
