//! A scope's rows, tallied by group. The queries that give figures all read such a tally.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::flag::{Believable, Code};
use crate::model::stats::Share;
use crate::questions::scope::dimension::ROUTE;
use crate::questions::scope::rows::Scope;
use crate::store::columns::{Group, Groups};
use crate::store::grouping::{Grouping, Measure, RowRun, Term};
use crate::store::row::Row;
use crate::store::sql;
use crate::store::statement::{Parameter, Query, Sql, json_list};

const KEYS: [&str; 3] = ["key", "key_2", "key_3"];
const WANTED: [&str; 2] = [":wanted", ":wanted_2"];

/// The places of a group's counts in [`Tally::groups`].
pub const ROWS: usize = 0;
pub const CLEAN: usize = 1;
pub const LATE: usize = 2;

#[derive(Clone)]
pub struct Tally<'a> {
    pub scope: &'a Scope<'a>,
    pub grouping: Grouping,
    /// For its first keys, the values whose groups are wanted.
    wanted: Vec<Parameter>,
}

impl<'a> Tally<'a> {
    pub fn new(scope: &'a Scope<'a>, grouping: Grouping) -> Self {
        Self {
            scope,
            grouping,
            wanted: Vec::new(),
        }
    }

    /// With the groups whose first keys are these, and perhaps a few more. `None` is for all.
    pub fn wanting<const K: usize>(mut self, groups: Option<&[[Option<String>; K]]>) -> Self {
        let Some(groups) = groups else {
            return self;
        };
        let values = |key: usize| BTreeSet::from_iter(groups.iter().flat_map(|group| &group[key]));
        let each = (0..K.min(self.grouping.keys.len())).zip(WANTED);
        self.wanted = each
            .map(|(key, name)| (name, json_list(values(key))))
            .collect();
        self
    }

    /// The same rows as one group.
    pub fn total(&self) -> Self {
        let grouping = Grouping {
            keys: Vec::new(),
            ..self.grouping.clone()
        };
        Self::new(self.scope, grouping)
    }

    /// Every group by its first `K` keys, with its [`ROWS`], [`CLEAN`] trips and [`LATE`] ones.
    pub fn groups<const K: usize>(&self, cx: &Context<'_>, purpose: &str) -> Result<Groups<K, 3>> {
        cx.groups(
            &self.statement(sql!("figures/groups.sql")),
            &self.scope.parameters(cx, &[part(purpose)]),
            std::array::from_fn(|place| KEYS[place]),
            ["row_count", "clean_count", "late_count"],
        )
    }

    /// Runs `sql`, whose `{tallied}` is this.
    pub fn rows<T>(
        &self,
        cx: &Context<'_>,
        sql: Sql,
        parameters: &[Parameter],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        cx.rows(self.statement(sql), &self.parameters(cx, parameters), read)
    }

    /// The same for a tally by route, whose thousands of groups keep SQLite busy: half of the routes go to each core.
    pub fn rows_by_route<T: Send>(
        &self,
        cx: &Context<'_>,
        sql: Sql,
        read: fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let (routes, row_count) = (&cx.data.routes.all, self.scope.row_count());
        let Some(middle) = routes
            .get(routes.len() / 2)
            .filter(|_| row_count > cx.data.cache_above_rows)
        else {
            return self.rows(cx, sql, &[], read);
        };
        cx.note(&self.statement(sql), &self.parameters(cx, &[]));
        let half = |cx: &Context<'_>, first, last| {
            let scope = &self.scope.clone().within([RowRun { first, last }]);
            Tally {
                scope,
                ..self.clone()
            }
            .rows(cx, sql, &[], read)
        };
        let middle = middle.rows.first;
        let (some, others) = cx.unnoted(|cx| {
            cx.both(
                row_count,
                |cx| half(cx, 1, middle - 1),
                |cx| half(cx, middle, i64::MAX),
            )
        })?;
        Ok(some.into_iter().chain(others).collect())
    }

    fn parameters(&self, cx: &Context<'_>, more: &[Parameter]) -> Vec<Parameter> {
        let is_keyed = (":is_keyed", (!self.grouping.keys.is_empty()).into());
        self.scope.parameters(
            cx,
            &[more, &self.wanted, &[is_keyed, believable()]].concat(),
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

    fn statement(&self, sql: Sql) -> Query {
        let Grouping {
            keys,
            filters,
            measure,
        } = &self.grouping;
        let tallied = match measure {
            Measure::Counted | Measure::Standing => sql!("figures/counted.sql"),
            Measure::Rows => sql!("figures/rows.sql"),
            Measure::Measured => sql!("figures/measured.sql"),
            Measure::Daily => sql!("figures/daily.sql"),
        };
        let is_wanted = |(key, (name, _)): (&str, &Parameter)| {
            format!("({key} IS NULL OR {key} IN (SELECT value FROM json_each({name})))")
        };
        let wanted = KEYS.into_iter().zip(&self.wanted).map(is_wanted);
        let wanted = wanted.reduce(|a, b| format!("{a} AND {b}"));
        let sql = sql
            .fill("tallied", tallied.text)
            .fill("wanted", wanted.as_deref().unwrap_or("true"))
            // A key that is not in use is the same in every row, and would only slow the sort.
            .fill(
                "each_key",
                &["key, ", "key_2, ", "key_3, "][..keys.len()].concat(),
            )
            .when("departures", *measure == Measure::Standing)
            .when("derived", self.scope.is_derived)
            .fill("judged", sql!("figures/judged.sql").text);
        self.scope.statement(sql, keys, filters)
    }
}

/// For each value of `key`, the rows of the routes that it has in `scope`.
pub fn routes_of_each(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    key: Term,
) -> Result<HashMap<String, Vec<RowRun>>> {
    let tally = Tally::new(scope, Grouping::counted([key, ROUTE.term()]));
    let mut routes = HashMap::<String, Vec<RowRun>>::default();
    for (value, route) in tally.groups::<2>(cx, "the routes of each")?.pairs() {
        let own = routes.entry(value.into()).or_default();
        own.extend(cx.data.routes.with_id(route).map(|route| route.rows));
    }
    Ok(routes)
}

/// Of one of [`Tally::groups`].
pub fn late_share<const K: usize>(group: &Group<K, 3>) -> Share {
    Share::new(group.counts[LATE].into(), group.counts[CLEAN].into())
}

/// By flag, which ends of a trip it leaves to be believed.
pub fn believable() -> Parameter {
    let codes = Code::ALL
        .iter()
        .map(|code| (code.name(), code.believable()));
    let codes = codes.filter(|&(_, ends)| ends != Believable::Neither);
    (":believable", json_list(BTreeMap::from_iter(codes)))
}

/// Says where in the answer a query's figures stand.
pub fn part(path: &str) -> Parameter {
    (":part", path.to_owned().into())
}

/// The same for its figures over all groups.
pub fn total_part(path: &str) -> Parameter {
    (":total_part", path.to_owned().into())
}
