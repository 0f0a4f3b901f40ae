//! The timetable's routes, and finding one by what a person calls it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::argument::{Argument, Kind};
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::id::fold;
use crate::model::place_name::{plain, route_key, starts_words};
use crate::model::words::{clip, count, inert, quoted};
use crate::store::sql;

pub const ROUTE: Argument = Argument::new(
    "route_id",
    "route",
    Kind::Text,
    "A route of the timetable: its id, its number or its name.",
);

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Route {
    #[serde(skip)]
    pub route_no: u32,
    pub route_id: String,
    pub route_short_name: Option<String>,
    pub route_long_name: Option<String>,
}

impl Route {
    pub fn all(cx: &Context<'_>) -> Result<Vec<Self>> {
        cx.look_up(sql!("timetable/routes.sql"), [], |row| {
            let (route_no, route_id, route_short_name, route_long_name) = row.try_into()?;
            Ok(Self {
                route_no,
                route_id,
                route_short_name,
                route_long_name,
            })
        })
    }

    pub fn spoken(&self) -> String {
        inert(&clip(&self.route_id))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        [&self.route_short_name, &self.route_long_name]
            .into_iter()
            .flatten()
            .map(String::as_str)
    }

    /// Whether `key`, from [`route_key`], is that of its id or of a name.
    pub fn is_called(&self, key: &str) -> bool {
        !key.is_empty()
            && self
                .names()
                .chain([self.route_id.as_str()])
                .any(|name| route_key(name) == key)
    }

    /// Whether each of `words`, in [`plain`] form, starts a word of its id or names.
    pub fn has_words(&self, words: &str) -> bool {
        let own = plain(
            &self
                .names()
                .chain([self.route_id.as_str()])
                .collect::<Vec<_>>()
                .join(" "),
        );
        !words.is_empty() && starts_words(words, &own)
    }
}

/// For an argument that may be left out.
pub fn optional(cx: &Context<'_>, text: Option<&str>) -> Outcome<Option<Route>> {
    text.map(|text| find(cx, text)).transpose()
}

/// An exact id wins; otherwise exactly one route must match in the first way that any does.
pub fn find(cx: &Context<'_>, text: &str) -> Outcome<Route> {
    let (all, folded, key, words) = (Route::all(cx)?, fold(text), route_key(text), plain(text));
    let ways: [&dyn Fn(&&Route) -> bool; 5] = [
        &|route| route.route_id == text,
        &|route| fold(&route.route_id) == folded,
        &|route| route.names().any(|name| fold(name) == folded),
        &|route| route.is_called(&key),
        // Route 1 is not the start of route 12.
        &|route| !key.starts_with('#') && route.has_words(&words),
    ];
    let mut matches = ways
        .iter()
        .map(|way| all.iter().filter(way).collect::<Vec<_>>());
    let (reason, candidates) = match matches.find(|found| !found.is_empty()) {
        Some(found) if found.len() == 1 => return Ok(found[0].clone()),
        Some(found) => (
            format!(
                "{} could mean {} routes of the timetable.",
                quoted(text),
                found.len()
            ),
            found,
        ),
        None => {
            let routes = count(all.len() as u64, "route");
            (
                format!(
                    "No route matches {}. The timetable has {routes}.",
                    quoted(text)
                ),
                all.iter().collect(),
            )
        }
    };
    let candidates = candidates
        .iter()
        .map(|route| (&route.route_id, route.names().collect::<Vec<_>>().join(" ")));
    let refusal = Refusal::new(
        reason,
        "Ask again with a route's exact id; see candidates, or use find_routes.",
    );
    Err(refusal.with_candidates(candidates).into())
}
