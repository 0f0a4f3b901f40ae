//! What a question is given to read from.

use std::cell::RefCell;
use std::sync::Arc;

use rusqlite::{Connection, Params};

use super::page::Page;
use super::script::Script;
use super::watch::Watch;
use crate::error::{Result, fail};
use crate::model::day::DateRange;
use crate::model::policy::Policy;
use crate::model::standard::Standard;
use crate::store::columns::{Groups, Job, Request};
use crate::store::dataset::Dataset;
use crate::store::meta::Meta;
use crate::store::row::{self, Row};
use crate::store::sql;
use crate::store::statement::{Parameter, Query, Sql, bound};
use crate::store::threads::side_by_side;

/// What the person running tripseal chose, and no call can change.
#[derive(Clone, Default)]
pub struct CallOptions {
    pub watch: Watch,
    /// Pages are large and nothing is clipped: for CSV and reports, which no agent has to hold.
    pub bulk: bool,
    /// A page of trips is short, unless the call gives a limit.
    pub is_for_model: bool,
    /// Beside the built-in ones.
    pub standards: Arc<Vec<Standard>>,
    pub notice: Notice,
    /// No tool that writes a file is offered.
    pub is_read_only: bool,
}

/// What every answer must say of the file that it comes from.
#[derive(Clone, Default)]
pub struct Notice {
    /// Opens the summary.
    pub lead: Option<String>,
    pub caveats: Vec<String>,
    /// The most pressing first.
    pub dated: Vec<DatedNote>,
    /// For a reader who has no command line: what to do where a sentence names a flag.
    pub instead_of_flag: Option<Arc<InsteadOfFlag>>,
}

type InsteadOfFlag = dyn Fn(&str) -> Option<String> + Send + Sync;

/// A caveat for the answers that cover any of its dates.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct DatedNote {
    pub dates: Vec<DateRange>,
    pub text: String,
}

impl CallOptions {
    pub fn bulk() -> Self {
        Self {
            bulk: true,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub data: &'a Dataset,
    pub meta: &'a Meta,
    pub connection: &'a Connection,
    pub conditions: &'a CallOptions,
    /// The sealed settings, with the call's threshold if it gave one.
    pub policy: Policy,
    pub page: Page,
    /// Statements are noted as they run, so that `--sql` cannot print any other.
    pub(super) script: &'a RefCell<Script>,
}

impl Context<'_> {
    pub fn is_what_if(&self) -> bool {
        self.policy != self.data.policy
    }

    /// Under the sealed settings.
    pub fn official(&self) -> Self {
        Self {
            policy: self.data.policy,
            ..*self
        }
    }

    /// For a search that gives no figure, and whose result may be remembered: the script must not depend on that.
    pub fn unnoted<T>(&self, search: impl FnOnce(&Context<'_>) -> Result<T>) -> Result<T> {
        search(&Context {
            script: &RefCell::default(),
            ..*self
        })
    }

    /// Does two jobs on so many `rows`: at once, each on its own connection, unless they are few. The script has them in order.
    pub fn both<A, B: Send>(
        &self,
        rows: i64,
        one: impl FnOnce(&Context<'_>) -> Result<A>,
        other: impl FnOnce(&Context<'_>) -> Result<B> + Send,
    ) -> Result<(A, B)> {
        if rows <= self.data.cache_above_rows {
            return Ok((one(self)?, other(self)?));
        }
        let Self {
            data,
            conditions,
            policy,
            page,
            ..
        } = *self;
        let (one, other) =
            side_by_side(|| one(self), || read(data, conditions, policy, page, other));
        let (one, (other, script)) = (one?, other?);
        self.script.borrow_mut().append(script);
        Ok((one, other))
    }

    pub fn rows<T>(
        &self,
        statement: impl Into<Query>,
        parameters: &[Parameter],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let statement = statement.into();
        self.note(&statement, parameters);
        self.rows_unnoted(&statement, parameters, read)
    }

    /// For a statement that always gives one row.
    pub fn row<T>(
        &self,
        statement: impl Into<Query>,
        parameters: &[Parameter],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let found = self.rows(statement, parameters, read)?.pop();
        Ok(found.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    /// Does `work`, whose statements may each leave a temporary table for the next, and drops those tables.
    pub fn with_temporary_tables<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.run(sql!("begin.sql"), &[])?;
        let found = work();
        // A statement that was interrupted has rolled back already.
        if !self.connection.is_autocommit() {
            self.run(sql!("end.sql"), &[])?;
        }
        found
    }

    /// For a statement that gives no rows.
    pub fn run(&self, statement: impl Into<Query>, parameters: &[Parameter]) -> Result<()> {
        self.rows(statement, parameters, |_| Ok(())).map(drop)
    }

    /// Puts in the script a statement whose result was had another way.
    pub fn note(&self, statement: &Query, parameters: &[Parameter]) {
        self.script.borrow_mut().add(statement, parameters);
    }

    /// Runs what stands in for a statement that was noted.
    pub fn rows_unnoted<T>(
        &self,
        statement: &Query,
        parameters: &[Parameter],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let text = statement.text()?;
        let faster = self.with_columns(&text, parameters, |job| job.statement())?;
        let mut statement = match faster {
            Some((text, totals)) => {
                bound(self.connection, &text, &[parameters, &[totals]].concat())?
            }
            None => bound(self.connection, &text, parameters)?,
        };
        Ok(row::each(statement.raw_query(), read)?)
    }

    /// For a statement that gives one tally as it stands, and may have a group for each row.
    pub fn groups<const K: usize, const N: usize>(
        &self,
        statement: &Query,
        parameters: &[Parameter],
        keys: [&str; K],
        counts: [&str; N],
    ) -> Result<Groups<K, N>> {
        self.note(statement, parameters);
        let text = statement.text()?;
        match self.with_columns(&text, parameters, |job| job.groups(keys, counts))? {
            Some(groups) => Ok(groups),
            None => Groups::read(
                bound(self.connection, &text, parameters)?.raw_query(),
                keys,
                counts,
            ),
        }
    }

    /// `None` where SQLite is to read the rows.
    fn with_columns<T>(
        &self,
        text: &str,
        parameters: &[Parameter],
        work: impl FnOnce(&Job<'_>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let watch = &self.conditions.watch;
        let request = Request {
            data: self.data,
            connection: self.connection,
            text,
            parameters,
            watch: &|| watch.check(),
        };
        request.job()?.as_ref().map_or(Ok(None), work)
    }

    /// One step of a search, which may take thousands. The script has the statements that give what was found.
    pub fn look_up<T>(
        &self,
        sql: Sql,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(crate::store::rows(
            self.connection,
            &Query::from(sql).text()?,
            parameters,
            read,
        )?)
    }

    pub fn look_up_one<T>(
        &self,
        sql: Sql,
        parameters: impl Params,
        read: impl FnOnce(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<T> {
        Ok(self
            .connection
            .prepare_cached(&Query::from(sql).text()?)?
            .query_row(parameters, read)?)
    }
}

/// Lends `work` a context, and gives its result with the statements that it ran. All of it comes from one
/// version of the file.
pub fn read<T>(
    data: &Dataset,
    conditions: &CallOptions,
    policy: Policy,
    page: Page,
    work: impl FnOnce(&Context<'_>) -> Result<T>,
) -> Result<(T, Script)> {
    let script = RefCell::default();
    let found = data.with_connection(|connection| {
        conditions.watch.guard(connection, 5000)?;
        work(&Context {
            data,
            meta: &data.sealed.meta,
            connection,
            conditions,
            policy,
            page,
            script: &script,
        })
    });
    if !data.sealed.is_current() {
        fail!(
            "{} changed while it was being read. Ask again.",
            data.sealed.path.display()
        );
    }
    // SQLite says only "interrupted"; the watch knows why.
    let found = found.or_else(|error| conditions.watch.check().and(Err(error)))?;
    Ok((found, script.into_inner()))
}
