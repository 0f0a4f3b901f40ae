//! Routes, and finding one by what a person calls it.

use ecow::EcoString;
use rusqlite::Connection;

use crate::answer::refusal::Refusal;
use crate::error::Result;
use crate::model::id::{compare_folded, fold, route_key, trim};
use crate::model::words::{clip, count, list, quoted};
use crate::store::{rows, sql};

#[derive(Debug)]
pub struct Route {
    pub number: u32,
    pub id: EcoString,
    pub label: Option<EcoString>,
    pub first_row_id: i64,
    pub last_row_id: i64,
    /// The loose forms of its id and label.
    keys: [EcoString; 2],
}

impl Route {
    /// For a sentence. Labels stay out of sentences: they are free text from the export.
    pub fn name(&self) -> String {
        clip(&self.id)
    }

    pub fn label(&self) -> Option<String> {
        self.label.as_ref().map(ToString::to_string)
    }
}

fn loose_key(name: &str) -> EcoString {
    route_key(name).into()
}

#[derive(Debug)]
pub struct Routes {
    pub all: Vec<Route>,
    /// Flagged rows that lack a route or a date: route number, day number (each 0 for none) and count.
    pub unplaced: Vec<(u32, i32, u64)>,
}

impl Routes {
    pub fn read(connection: &Connection) -> Result<Self> {
        let all = rows(connection, sql!("read/routes.sql").text, [], |row| {
            let (id, label): (String, Option<String>) = (row.get(1)?, row.get(2)?);
            Ok(Route {
                number: row.get(0)?,
                keys: [
                    loose_key(&id),
                    loose_key(label.as_deref().unwrap_or_default()),
                ],
                id: id.into(),
                label: label.map(Into::into),
                first_row_id: row.get(3)?,
                last_row_id: row.get(4)?,
            })
        })?;
        Ok(Self {
            all,
            unplaced: rows(connection, sql!("read/unplaced.sql").text, [], |row| {
                row.try_into()
            })?,
        })
    }

    pub fn numbered(&self, number: u32) -> Option<&Route> {
        self.all.get((number as usize).checked_sub(1)?)
    }

    /// The other routes whose ids differ from its own only in form, as `07` does from `7`.
    pub fn alike<'a>(&'a self, route: &'a Route) -> impl Iterator<Item = &'a Route> {
        self.all
            .iter()
            .filter(|other| other.number != route.number && other.keys[0] == route.keys[0])
    }

    /// An exact id wins; otherwise exactly one route must match loosely.
    pub fn find(&self, name: &str) -> Result<&Route, Box<Refusal>> {
        if let Some(route) = self
            .all
            .iter()
            .find(|route| compare_folded(&route.id, trim(name)).is_eq())
        {
            return Ok(route);
        }
        let key = loose_key(name);
        let after_route = fold(name).strip_prefix("route").map(loose_key);
        let fits =
            |own: &EcoString| !own.is_empty() && (*own == key || Some(own) == after_route.as_ref());
        let mut matches: Vec<&Route> = self
            .all
            .iter()
            .filter(|route| route.keys.iter().any(fits))
            .collect();
        let reason = match matches.as_slice() {
            [only] => return Ok(only),
            [] => {
                let likeness = |own: &EcoString| {
                    (
                        own.contains(key.as_str()),
                        (strsim::jaro_winkler(&clip(own), &clip(&key)) * 1000.0) as u32,
                    )
                };
                matches = self.all.iter().collect();
                matches.sort_by_cached_key(|route| {
                    std::cmp::Reverse(route.keys.iter().map(likeness).max())
                });
                format!(
                    "No route matches {}. The file has {}.",
                    quoted(name),
                    count(self.all.len() as u64, "route")
                )
            }
            several => {
                format!(
                    "{} could mean {}.",
                    quoted(name),
                    list(several.iter().map(|route| route.name()), 10)
                )
            }
        };
        let candidates = matches.iter().map(|route| {
            (
                route.id.as_str(),
                route.label.as_deref().unwrap_or_default(),
            )
        });
        Err(
            Refusal::new(reason, "Ask again with a route's exact id; see candidates.")
                .with_candidates(candidates)
                .into(),
        )
    }
}
