//! One call in progress: what a question reads, and what it says beside its own fields.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::{Connection, Params, Row};

use super::argument::Arguments;
use super::script::Script;
use crate::error::{Error, Result};
use crate::model::day::DateRange;
use crate::model::policy::Policy;
use crate::model::standard::Standard;
use crate::questions::scope::disclose::Touched;
use crate::store::Sql;
use crate::store::dataset::Dataset;

/// What the person running tripseal chose, and no call can change.
#[derive(Clone, Default)]
pub struct Conditions {
    pub watch: Watch,
    /// Pages are large and nothing is clipped: for CSV and reports, which no agent has to hold.
    pub bulk: bool,
    /// Beside the built-in ones.
    pub standards: Arc<Vec<Standard>>,
}

/// Says when a call should stop.
#[derive(Clone, Default)]
pub struct Watch {
    deadline: Option<(Instant, Duration)>,
    cancelled: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Watch {
    pub fn new(cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self {
            deadline: None,
            cancelled: Some(Arc::new(cancelled)),
        }
    }

    /// The same, but stopping no later than `limit` from now.
    pub fn within(&self, limit: Duration) -> Self {
        let deadline = self
            .deadline
            .into_iter()
            .chain([(Instant::now() + limit, limit)])
            .min();
        Self {
            deadline,
            cancelled: self.cancelled.clone(),
        }
    }

    pub fn check(&self) -> Result<()> {
        match self.deadline {
            Some((at, limit)) if Instant::now() >= at => Err(Error::Failed(format!(
                "the query was stopped at its deadline of {} s. Ask for less.",
                limit.as_secs_f64()
            ))),
            _ if self.cancelled.as_ref().is_some_and(|cancelled| cancelled()) => {
                Err(Error::Failed("the call was cancelled.".into()))
            }
            _ => Ok(()),
        }
    }

    /// Has SQLite check every `steps` of its work.
    pub fn guard(&self, connection: &mut Connection, steps: i32) -> Result<()> {
        let watch = self.clone();
        Ok(connection.progress_handler(steps, Some(move || watch.check().is_err()))?)
    }
}

/// The part of each paged list that a call asks for.
#[derive(Debug, Clone, Copy)]
pub struct Page {
    pub offset: usize,
    pub limit: usize,
}

impl Page {
    /// Whether the item at `place`, from 0, is on this page.
    pub fn holds(self, place: usize) -> bool {
        place >= self.offset && place - self.offset < self.limit
    }
}

pub struct Ask<'a> {
    pub data: &'a Dataset,
    pub connection: &'a Connection,
    pub arguments: &'a Arguments,
    pub conditions: &'a Conditions,
    /// The sealed settings, with the call's threshold if it gave one.
    pub policy: Policy,
    pub page: Page,
    pub summary: String,
    pub caveats: Vec<String>,
    /// The dates that the answer covers.
    pub dates: Option<DateRange>,
    /// The dates that it compares them with.
    pub baseline: Option<DateRange>,
    pub script: Script,
    pub touched: Touched,
    /// Each paged field of the answer, and its whole list's length.
    pub(super) paged: Vec<(&'static str, usize)>,
}

impl Ask<'_> {
    pub fn rows<T>(
        &self,
        sql: Sql,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(crate::store::rows(
            self.connection,
            sql.text,
            parameters,
            read,
        )?)
    }

    pub fn row<T>(
        &self,
        sql: Sql,
        parameters: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<T> {
        Ok(self
            .connection
            .prepare_cached(sql.text)?
            .query_row(parameters, read)?)
    }

    pub fn caveat(&mut self, caveat: impl Into<String>) {
        let caveat = caveat.into();
        if !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
        }
    }

    /// Declares that the answer's `field` holds this page of a list of `total` items.
    /// All of an answer's paged lists advance together, under one cursor.
    pub fn is_page_of(&mut self, field: &'static str, total: usize) {
        self.paged.push((field, total));
    }

    /// This page of `items`, declared as `field`.
    pub fn page_of<T>(&mut self, field: &'static str, items: Vec<T>) -> Vec<T> {
        self.is_page_of(field, items.len());
        items
            .into_iter()
            .skip(self.page.offset)
            .take(self.page.limit)
            .collect()
    }
}
