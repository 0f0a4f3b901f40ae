//! The timetable's routes, and finding those that a person's words fit.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::argument::Argument;
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::id::compare_folded;
use crate::model::mode::{Mode, Modes};
use crate::model::place_name::{plain, route_key, starts_words};
use crate::model::words::{clip, count, inert, quoted};
use crate::store::row;
use crate::store::sql;

pub const ROUTE: Argument =
    Argument::text("A route of the timetable: its id, its number or its name.")
        .named("route_id")
        .with_flag("route");

/// A longer name is prose, and stands in quotes.
const LONGEST_NUMBER: usize = 8;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Route {
    #[serde(skip_serializing)]
    pub route_no: u32,
    pub route_id: String,
    pub route_short_name: Option<String>,
    pub route_long_name: Option<String>,
    pub route_type: Option<u16>,
    #[serde(skip_serializing)]
    pub agency_no: Option<u32>,
    /// The [`route_key`] of its id and of each name.
    #[serde(skip)]
    keys: Vec<String>,
    /// All three, in [`plain`] form.
    #[serde(skip)]
    words: String,
}

/// Every route, in order of number.
pub struct Routes(pub Vec<Route>);

impl Routes {
    pub fn of(cx: &Context<'_>) -> Result<Arc<Self>> {
        cx.data.memo.get(|| {
            let routes = cx.look_up(sql!("timetable/routes.sql"), [], |row| {
                let mut route = row::read::<Route>(row)?;
                let called: Vec<&str> = route.names().chain([route.route_id.as_str()]).collect();
                let keys = called.iter().map(|name| route_key(name)).collect();
                route.words = plain(&called.join(" "));
                route.keys = keys;
                Ok(route)
            });
            routes.map(Self)
        })
    }

    pub fn numbered(&self, route_no: u32) -> Option<&Route> {
        self.0.get((route_no as usize).wrapping_sub(1))
    }

    pub fn each<'a>(&'a self, route_nos: &'a [u32]) -> impl Iterator<Item = &'a Route> + Clone {
        route_nos
            .iter()
            .filter_map(|&route_no| self.numbered(route_no))
    }

    /// Those that match in the first way that any does: by id, by a whole name, and then by words.
    pub fn matching(&self, text: &str) -> Vec<&Route> {
        let key = route_key(text);
        let words = plain(text);
        let is_same = |name: &str| compare_folded(name, text).is_eq();
        let ways: [&dyn Fn(&&Route) -> bool; 5] = [
            &|route| route.route_id == text,
            &|route| is_same(&route.route_id),
            &|route| route.names().any(is_same),
            &|route| route.is_called(&key),
            // Route 1 is not the start of route 12.
            &|route| !key.starts_with('#') && route.has_words(&words),
        ];
        let mut matches = ways
            .iter()
            .map(|way| self.0.iter().filter(way).collect::<Vec<_>>());
        matches.find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub fn none_matches(&self, text: &str) -> Refusal {
        let reason = format!(
            "No route matches {}. The timetable has {}.",
            quoted(text),
            count(self.0.len() as u64, "route")
        );
        choose_one(
            reason,
            self.0.iter().map(|route| (&route.route_id, route.label())),
        )
    }
}

impl Route {
    /// Its id, for a sentence.
    pub fn spoken(&self) -> String {
        inert(&clip(&self.route_id))
    }

    /// What riders call it.
    pub fn name(&self) -> &str {
        self.names().next().unwrap_or(&self.route_id)
    }

    pub fn mode(&self) -> Option<Mode> {
        self.route_type.and_then(Mode::of)
    }

    pub fn is_by(&self, modes: Option<&Modes>) -> bool {
        modes.is_none_or(|modes| modes.admit(self.route_type, self.route_short_name.as_deref()))
    }

    pub fn label(&self) -> String {
        self.names().collect::<Vec<_>>().join(" ")
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        [&self.route_short_name, &self.route_long_name]
            .into_iter()
            .flatten()
            .map(String::as_str)
    }

    /// Whether `key`, from [`route_key`], is that of its id or of a name.
    pub fn is_called(&self, key: &str) -> bool {
        !key.is_empty() && self.keys.iter().any(|own| own == key)
    }

    /// Whether each of `words`, in [`plain`] form, starts a word of its id or names.
    pub fn has_words(&self, words: &str) -> bool {
        !words.is_empty() && starts_words(words, &self.words)
    }
}

/// A line's name for a sentence: `S9`, but `"Airport Express"`.
pub fn spoken_name(name: &str) -> String {
    let is_number =
        name.len() <= LONGEST_NUMBER && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if is_number {
        name.to_owned()
    } else {
        quoted(name)
    }
}

pub fn choose_one(
    reason: String,
    candidates: impl Iterator<Item = (impl AsRef<str>, String)>,
) -> Refusal {
    Refusal::new(
        reason,
        "Ask again with a route's exact id; see candidates, or use find_routes.",
    )
    .with_candidates(candidates)
}

/// The one route id that `text` means.
pub fn find(cx: &Context<'_>, text: &str) -> Outcome<Route> {
    let routes = Routes::of(cx)?;
    match routes.matching(text).as_slice() {
        [] => Err(routes.none_matches(text).into()),
        [only] => Ok((*only).clone()),
        several => {
            let reason = format!(
                "{} could mean {} routes of the timetable.",
                quoted(text),
                several.len()
            );
            Err(choose_one(
                reason,
                several.iter().map(|route| (&route.route_id, route.label())),
            )
            .into())
        }
    }
}
