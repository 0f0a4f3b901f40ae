//! Files of `sql/` put together into one statement, and the values that are bound to it.

use rusqlite::types::Value;
use rusqlite::{CachedStatement, Connection, RowIndex};

use super::include::{Fill, expand};
use crate::error::{Error, Result, fail};

/// A file of `sql/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sql {
    pub name: &'static str,
    pub text: &'static str,
}

/// A file of `sql/`, and what fills its `{gaps}`. Only the program's own SQL goes into a gap: users' text is bound.
#[derive(Debug, Clone)]
pub struct Query {
    pub file: Sql,
    gaps: Vec<Fill>,
}

impl Query {
    pub fn fill(mut self, gap: &'static str, sql: &str) -> Self {
        self.gaps.push((gap, sql.into()));
        self
    }

    /// For `{if gap: …}` and `{unless gap: …}`.
    pub fn when(self, gap: &'static str, holds: bool) -> Self {
        self.fill(gap, if holds { "true" } else { "" })
    }

    /// With its gaps filled and its includes in place.
    pub fn text(&self) -> Result<String> {
        expand(self.file.text, &self.gaps).map_err(|fault| {
            let name = self.file.name;
            Error::Failed(format!(
                "in sql/{name}, {fault}. That is a bug; please report it."
            ))
        })
    }
}

impl From<Sql> for Query {
    fn from(file: Sql) -> Self {
        Self {
            file,
            gaps: Vec::new(),
        }
    }
}

impl Sql {
    pub fn fill(self, gap: &'static str, sql: &str) -> Query {
        Query::from(self).fill(gap, sql)
    }
}

/// A name, with its colon, and the value to bind to it.
pub type Parameter = (&'static str, Value);

/// `text`, with each of its parameters bound. Those that it does not name are passed over.
pub fn bound<'a>(
    connection: &'a Connection,
    text: &str,
    parameters: &[Parameter],
) -> Result<CachedStatement<'a>> {
    let mut statement = connection.prepare_cached(text)?;
    for place in 1..=statement.parameter_count() {
        let name = statement.parameter_name(place).unwrap_or_default();
        let Some((_, value)) = parameters.iter().find(|(known, _)| *known == name) else {
            fail!("a query was given no {name}. That is a bug; please report it.")
        };
        statement.raw_bind_parameter(place, value)?;
    }
    Ok(statement)
}

/// A list as one value, for `json_each`.
pub fn json_list(items: impl serde::Serialize) -> Value {
    serde_json::json!(items).to_string().into()
}

/// The variant of a named enum that a row's `column` holds.
pub fn named<T>(
    row: &rusqlite::Row<'_>,
    column: impl RowIndex,
    from_name: fn(&str) -> Option<T>,
) -> rusqlite::Result<T> {
    let column = column.idx(row.as_ref())?;
    from_name(row.get_ref(column)?.as_str()?).ok_or(rusqlite::Error::InvalidColumnIndex(column))
}
