//! The export's routes, held in memory, with the forms of their names that people type.

use ecow::EcoString;
use foldhash::HashMap;
use rusqlite::Connection;

use super::grouping::RowRun;
use super::{rows, sql};
use crate::error::Result;
use crate::model::id::{fold, route_key};
use crate::model::words::route_in_words;

#[derive(Debug)]
pub struct Route {
    pub number: u32,
    pub id: EcoString,
    pub label: Option<EcoString>,
    pub rows: RowRun,
    /// The loose forms of its id and its label.
    pub keys: [EcoString; 2],
}

impl Route {
    /// For a sentence. Labels stay out of sentences: they are free text from the export.
    pub fn name(&self) -> String {
        route_in_words(&self.id)
    }

    pub fn label(&self) -> Option<String> {
        self.label.as_ref().map(ToString::to_string)
    }
}

#[derive(Debug)]
pub struct Routes {
    /// In natural order of id.
    pub all: Vec<Route>,
    /// Places in `all`, by the loose form of the id.
    by_key: HashMap<EcoString, Vec<u32>>,
}

impl Routes {
    pub fn read(connection: &Connection) -> Result<Self> {
        let all = rows(connection, sql!("scope/routes.sql").text, [], |row| {
            let id: String = row.get("route_id")?;
            let label: Option<String> = row.get("route_label")?;
            Ok(Route {
                number: row.get("route_no")?,
                keys: [&id, label.as_deref().unwrap_or_default()]
                    .map(|name| route_key(name).into()),
                id: id.into(),
                label: label.map(Into::into),
                rows: RowRun {
                    first: row.get("first_row_id")?,
                    last: row.get("last_row_id")?,
                },
            })
        })?;
        let mut by_key = HashMap::<_, Vec<u32>>::default();
        for (place, route) in (0..).zip(&all) {
            by_key.entry(route.keys[0].clone()).or_default().push(place);
        }
        Ok(Self { all, by_key })
    }

    /// Rows with no route come first in the file. In a file with no routes, that is every row.
    pub fn rows_of_none(&self) -> RowRun {
        let first_route = self.all.first();
        RowRun {
            first: 1,
            last: first_route.map_or(i64::MAX, |route| route.rows.first - 1),
        }
    }

    /// Those whose ids differ from `id` only in form, as `07` does from `7`.
    fn like(&self, id: &str) -> impl Iterator<Item = &Route> + use<'_> {
        let places = self
            .by_key
            .get(route_key(id).as_str())
            .into_iter()
            .flatten();
        places.map(|&place| &self.all[place as usize])
    }

    /// Letter case does not count.
    pub fn with_id(&self, id: &str) -> Option<&Route> {
        let folded = fold(id);
        self.like(id).find(|route| fold(&route.id) == folded)
    }
}
