//! A scope's rows, tallied by group. The queries that give figures all read such a tally.

use rusqlite::Row;

use crate::answer::context::Context;
use crate::error::Result;
use crate::questions::scope::rows::Scope;
use crate::store::cache::stand_in::StandIn;
use crate::store::cache::tally::{self as cache, Request};
use crate::store::grouping::{Grouping, Measure};
use crate::store::sql;
use crate::store::statement::{Parameter, Sql, Statement};

pub struct Tally<'a> {
    pub scope: &'a Scope<'a>,
    pub grouping: Grouping,
    /// `None` where SQLite is to make it from the rows.
    cached: Option<StandIn>,
}

impl<'a> Tally<'a> {
    /// For rows that only give context, or that a scan has disclosed already.
    pub fn of(cx: &Context<'_>, scope: &'a Scope<'a>, grouping: Grouping) -> Result<Self> {
        let cached = from_cache(cx, scope, std::slice::from_ref(&grouping))?.pop();
        Ok(Self {
            scope,
            grouping,
            cached,
        })
    }

    pub(super) fn of_each(
        cx: &Context<'_>,
        scope: &'a Scope<'a>,
        groupings: Vec<Grouping>,
    ) -> Result<Vec<Self>> {
        let mut cached = from_cache(cx, scope, &groupings)?.into_iter();
        Ok(groupings
            .into_iter()
            .map(|grouping| Self {
                scope,
                grouping,
                cached: cached.next(),
            })
            .collect())
    }

    /// Runs `sql`, whose `{tallied}` is this.
    pub fn rows<T>(
        &self,
        cx: &Context<'_>,
        sql: Sql,
        parameters: &[Parameter],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let is_keyed = (":is_keyed", (!self.grouping.keys.is_empty()).into());
        let parameters = self
            .scope
            .parameters(cx, &[parameters, &[is_keyed]].concat());
        let from_rows = match self.grouping.measure {
            Measure::Counted => sql!("figures/counted.sql"),
            Measure::Rows => sql!("figures/rows.sql"),
            Measure::Measured => sql!("figures/measured.sql"),
            Measure::Daily => sql!("figures/daily.sql"),
            Measure::Signs => sql!("figures/signs.sql"),
        };
        let statement = |tallied: &str| self.statement(sql, tallied);
        cx.tallied_rows(
            statement,
            from_rows.text,
            self.cached.as_ref(),
            parameters,
            read,
        )
    }

    /// For a query that always gives one row.
    pub fn row<T>(
        &self,
        cx: &Context<'_>,
        sql: Sql,
        parameters: &[Parameter],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let found = self.rows(cx, sql, parameters, read)?.pop();
        Ok(found.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    fn statement(&self, sql: Sql, tallied: &str) -> Statement {
        let Grouping { keys, filters, .. } = &self.grouping;
        let sql = sql
            .fill("tallied", tallied)
            // A key that is not in use is the same in every row, and would only slow the sort.
            .fill(
                "each_key",
                &["key, ", "key_2, ", "key_3, "][..keys.len()].concat(),
            )
            .fill("judged", sql!("figures/judged.sql").text);
        self.scope.statement(sql, keys, filters)
    }
}

/// Nothing, or one for each grouping.
fn from_cache(cx: &Context<'_>, scope: &Scope<'_>, groupings: &[Grouping]) -> Result<Vec<StandIn>> {
    if scope.most_rows() <= cx.data.cache_above_rows {
        return Ok(Vec::new());
    }
    let in_scope = |grouping: &Grouping| grouping.clone().only(scope.terms(true));
    let request = Request {
        runs: &scope.runs,
        groupings: &groupings.iter().map(in_scope).collect::<Vec<_>>(),
        parameters: &scope.parameters(cx, &[]),
        policy: &cx.policy,
        watch: &|| cx.conditions.watch.check(),
    };
    Ok(cache::tally(cx.connection, &request)?.unwrap_or_default())
}

/// Says where in the answer a query's figures stand.
pub fn part(path: &str) -> Parameter {
    (":part", path.to_owned().into())
}

/// The same for its figures over all groups.
pub fn total_part(path: &str) -> Parameter {
    (":total_part", path.to_owned().into())
}
