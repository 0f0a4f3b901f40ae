//! Finds the steps of a query that are tallies over cached columns. A step that is anything else is left to SQLite.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::Connection;

use super::arithmetic::Arithmetic;
use super::blocks::{NUMBER, cached};
use super::lookup::Term;
use super::sums::{Aggregate, Fold, Kind, MOST_DISTINCT_COLUMNS};
use super::tally::{Tally, WHERE};
use crate::store::include::expand;
use crate::store::syntax::{Query, Select, closing, conjuncts, inside, split, tokens, words};

/// A JSON list with the groups of each tally.
pub const TOTALS: &str = ":totals";

const KNOWN: [&str; 5] = ["count", "sum", "min", "max", "json_group_array"];
const UNKNOWN: [&str; 6] = [
    "avg",
    "total",
    "group_concat",
    "json_group_object",
    "OVER",
    "SELECT",
];
/// With the `WHERE` clause's. The last bit is not free.
const MOST_FILTERS: usize = 31;

pub struct Plan {
    /// The query, with each tally read from [`TOTALS`].
    pub text: String,
    pub tallies: Vec<Tally>,
}

impl Plan {
    pub fn of(connection: &Connection, text: &str) -> Option<Self> {
        // It may follow `CREATE TEMP TABLE name AS`.
        let with = tokens(text).find(|token| token.text == "WITH" && token.depth == 0)?;
        let (opening, text) = text.split_at(with.start);
        let original = Query::read(text)?;
        let [described, scoped] =
            ["described", "scoped"].map(|name| Select::read(&original.step(name)?.body));
        let scoped = scoped.filter(|scoped| scoped.from == "described")?;
        let mut aliases = [described?.items, scoped.items].concat();
        aliases.retain(|(sql, name)| sql != name && cached(name).is_none());
        let is_computed = |(sql, _): &mut (&str, &str)| {
            let columns = BTreeSet::from_iter(words(sql).filter_map(numeric));
            columns.len() > 1 && Arithmetic::read(sql, &numeric).is_some()
        };
        let scope = Scope {
            computed: aliases.extract_if(.., is_computed).collect(),
            connection,
            query: &original,
            aliases,
            filter: scoped.filter,
        };

        let mut query = original.clone();
        let mut tallies = Vec::new();
        for step in original.needed_by(&original.last) {
            if let Some((tally, rewritten)) =
                scope.take_over(&step.name, &step.body, &query, tallies.len())
            {
                tallies.push(tally);
                query = rewritten;
            }
        }
        let text = opening.to_owned() + &query.ending_in(&query.last);
        (!tallies.is_empty()).then_some(Self { text, tallies })
    }
}

/// What a query says of `scoped`.
struct Scope<'a> {
    connection: &'a Connection,
    query: &'a Query,
    /// Each expression, and its name. One may use those before it.
    aliases: Vec<(&'a str, &'a str)>,
    /// Those that are arithmetic over several columns. Each counts as a column.
    computed: Vec<(&'a str, &'a str)>,
    filter: &'a str,
}

impl Scope<'_> {
    /// The step as a tally, and `query` with that in its place.
    fn take_over(
        &self,
        name: &str,
        body: &str,
        query: &Query,
        number: usize,
    ) -> Option<(Tally, Query)> {
        let outer = Select::read(body)?;
        let inner = inside("", outer.from).and_then(Select::read);
        let select = inner.as_ref().unwrap_or(&outer);
        if select.from != "scoped" || select.groups.is_empty() {
            return None;
        }
        let mut draft = Draft {
            scope: self,
            query: query.clone(),
            tally: Tally::default(),
            filters: Vec::new(),
            cells: Vec::new(),
        };
        let mut items = draft.read(select)?;
        if inner.is_some() {
            items = draft.sum_by_route(&outer)?;
        }
        let Draft {
            mut query,
            tally,
            cells,
            ..
        } = draft;
        let step = query.steps.iter_mut().find(|step| step.name == name)?;
        if step.hint.is_empty() {
            step.hint = "MATERIALIZED".into();
        }
        step.body = format!(
            "SELECT {} FROM (SELECT {} FROM jsonb_each({TOTALS}, '$[{number}]'))",
            items.join(", "),
            cells.join(", ")
        );
        // It fails where the step reads a column that is neither a key nor in an aggregate.
        self.connection
            .prepare(&query.ending_in(&format!("SELECT * FROM {name}")))
            .ok()?;
        Some((tally, query))
    }

    fn alias(&self, name: &str) -> Option<&str> {
        Some(self.aliases.iter().find(|(_, own)| *own == name)?.0)
    }

    /// The words of `sql`, and of the aliases among them.
    fn reach<'a>(&'a self, sql: &'a str) -> BTreeSet<&'a str> {
        let mut all = BTreeSet::from_iter(words(sql));
        for (sql, name) in self.aliases.iter().rev() {
            if all.contains(name) {
                all.extend(words(sql));
            }
        }
        all
    }

    /// Where a column's numbers come from, and the SQL that gives its value.
    fn source(&self, name: &str) -> Option<(Arithmetic, String)> {
        match self.computed.iter().find(|(_, own)| *own == name) {
            Some((sql, _)) => Some((Arithmetic::read(sql, &numeric)?, NUMBER.into())),
            None => cached(name).map(|(place, value)| (Arithmetic::Column(place), value)),
        }
    }

    /// The one column that `sql` reads. For a constant, any will do.
    fn column<'a>(&'a self, sql: &'a str) -> Option<&'a str> {
        let mut columns = self
            .reach(sql)
            .into_iter()
            .filter(|word| self.source(word).is_some());
        let first = columns.next().unwrap_or("route_id");
        columns.next().is_none().then_some(first)
    }

    fn term(&self, sql: &str, is_key: bool) -> Option<Term> {
        let name = self.column(sql)?;
        let (source, value) = self.source(name)?;
        let reached = self.reach(sql);
        let aliases = self
            .aliases
            .iter()
            .filter(|(_, name)| reached.contains(name));
        let mut from = format!("SELECT value AS {NUMBER} FROM json_each(:numbers)");
        for (sql, name) in [(value.as_str(), name)].iter().chain(aliases) {
            from = format!("SELECT *, {sql} AS {name} FROM ({from})");
        }
        let last = format!("SELECT {NUMBER}, {sql} FROM ({from})");
        if self
            .query
            .needed_by(&last)
            .iter()
            .any(|step| step.name == "described")
        {
            return None;
        }
        let statement = self.query.ending_in(&last);
        // It fails where `sql` reads a column that is not cached.
        self.connection.prepare(&statement).ok()?;
        Some(Term {
            source,
            parameters: words(&statement)
                .filter(|word| word.starts_with(':'))
                .map(Into::into)
                .collect(),
            statement,
            is_key,
        })
    }
}

/// The place of a column whose numbers are its values.
fn numeric(name: &str) -> Option<usize> {
    cached(name)
        .filter(|(_, value)| value == NUMBER)
        .map(|(place, _)| place)
}

/// A tally, as it is read.
struct Draft<'a> {
    scope: &'a Scope<'a>,
    query: Query,
    tally: Tally,
    /// By bit, the conditions of each filter.
    filters: Vec<Vec<String>>,
    /// What the step reads from a group's JSON.
    cells: Vec<String>,
}

impl Draft<'_> {
    /// Gives the step's items, as they read the cells.
    fn read(&mut self, select: &Select<'_>) -> Option<Vec<String>> {
        let scope = self.scope;
        let mut keys = Vec::new();
        for (place, &group) in select.groups.iter().enumerate() {
            let is_column = cached(group).is_some() || scope.alias(group).is_some();
            let item = match group.parse::<usize>() {
                Ok(ordinal) => select.items.get(ordinal.checked_sub(1)?),
                Err(_) => select
                    .items
                    .iter()
                    .find(|(_, name)| *name == group && !is_column),
            };
            let key = item.map_or(group, |(sql, _)| sql);
            if scope.alias(key).unwrap_or(key) == "route_id" {
                self.tally.route_key = Some(place);
            }
            self.tally.terms.push(scope.term(key, true)?);
            let name = if is_column {
                key.into()
            } else {
                format!("cell_{place}")
            };
            self.cells.push(format!("value ->> {place} AS {name}"));
            keys.push((key, name));
        }
        self.tally.key_count = keys.len();
        let unused = scope
            .aliases
            .iter()
            .filter(|(_, name)| keys.iter().all(|(key, _)| key != name));
        let constants = unused
            .filter(|(sql, _)| *sql == "NULL" || words(sql).all(|word| word.starts_with('\'')));
        self.cells
            .extend(constants.map(|(sql, name)| format!("{sql} AS {name}")));

        let conditions = [scope.filter, select.filter]
            .into_iter()
            .flat_map(conjuncts);
        self.filters.push(
            conditions
                .filter(|sql| *sql != "true")
                .map(Into::into)
                .collect(),
        );
        self.tally.aggregates.push(Aggregate {
            kind: Kind::Count,
            filter: WHERE,
        });
        let mut items = Vec::new();
        for &(sql, name) in &select.items {
            let sql = match keys.iter().position(|(key, _)| *key == sql) {
                Some(place) => {
                    self.tally.key_names.insert(name.into(), place);
                    keys[place].1.clone()
                }
                None => self.item(sql, name)?,
            };
            items.push(format!("{sql} AS {name}"));
        }
        self.add_filters(0..1)?;
        self.tally.where_count = self.tally.terms.len() - keys.len();
        self.add_filters(1..self.filters.len())?;
        Some(items)
    }

    /// `sql`, with cells in place of its aggregates.
    fn item(&mut self, sql: &str, name: &str) -> Option<String> {
        let (mut item, mut done) = (String::new(), 0);
        for token in tokens(sql) {
            if token.start < done {
                continue;
            } else if UNKNOWN.contains(&token.text) {
                return None;
            } else if !KNOWN.contains(&token.text) {
                continue;
            }
            let (operand, mut rest) = bracketed(&sql[token.end()..])?;
            if split(operand, ",").len() > 1 {
                continue;
            }
            let mut conditions = Vec::new();
            if let Some(after) = rest.trim_start().strip_prefix("FILTER") {
                let filter;
                (filter, rest) = bracketed(after)?;
                conditions.extend(
                    conjuncts(filter.strip_prefix("WHERE")?.trim())
                        .into_iter()
                        .map(String::from),
                );
            }
            let is_whole = token.start == 0 && rest.is_empty();
            item += &sql[done..token.start];
            item += &self.aggregate(token.text, operand, conditions, is_whole.then_some(name))?;
            done = sql.len() - rest.len();
        }
        Some(item + &sql[done..])
    }

    /// Gives the SQL that reads it. It has a `name` where it is a whole item.
    fn aggregate(
        &mut self,
        function: &str,
        operand: &str,
        mut conditions: Vec<String>,
        name: Option<&str>,
    ) -> Option<String> {
        let mut reading = "{}".to_owned();
        let kind = match (function, operand.strip_prefix("DISTINCT ")) {
            ("count", None) => {
                conditions.extend((operand != "*").then(|| format!("({operand}) NOT NULL")));
                Kind::Count
            }
            ("count", Some(set)) => {
                let names = inside("json_array", set).map_or(vec![set], |names| split(names, ","));
                conditions.extend((names == [set]).then(|| format!("({set}) NOT NULL")));
                let columns = names.into_iter().map(|name| Some(cached(name)?.0));
                let columns = columns.collect::<Option<Vec<_>>>()?;
                (columns.len() <= MOST_DISTINCT_COLUMNS).then_some(Kind::Distinct(columns))?
            }
            ("json_group_array", None) => {
                reading = "json_array({})".into();
                Kind::Percentiles(numeric(operand)?, self.percentiles_of(name?)?)
            }
            ("sum", None) => Kind::Folded(Fold::Sum, Arithmetic::read(operand, &numeric)?),
            (_, None) => {
                let fold = if function == "min" {
                    Fold::Min
                } else {
                    Fold::Max
                };
                // Dates are in the order of their numbers.
                let day = cached(operand).filter(|_| operand == "service_date");
                reading = day
                    .as_ref()
                    .map_or(reading, |(_, value)| value.replace(NUMBER, "{}"));
                let column = day.map(|(place, _)| Arithmetic::Column(place));
                Kind::Folded(
                    fold,
                    column.or_else(|| Arithmetic::read(operand, &numeric))?,
                )
            }
            _ => return None,
        };
        let is_row_count = matches!(kind, Kind::Count) && conditions.is_empty();
        let aggregate = Aggregate {
            kind,
            filter: self.bit(conditions)? | WHERE,
        };
        let first = match is_row_count {
            true => 0,
            false => self.tally.aggregates.iter().map(Aggregate::width).sum(),
        };
        let cells =
            Vec::from_iter((first..first + aggregate.width()).map(|column| self.cell(column)));
        self.tally
            .aggregates
            .extend((!is_row_count).then_some(aggregate));
        self.tally.column_names.extend(
            name.filter(|_| reading == "{}")
                .map(|name| (name.into(), first)),
        );
        Some(reading.replace("{}", &cells.join(", ")))
    }

    /// The name by which the step reads a column of the totals.
    fn cell(&mut self, column: usize) -> String {
        let place = self.tally.key_count + column;
        let cell = format!("value ->> {place} AS cell_{place}");
        if !self.cells.contains(&cell) {
            self.cells.push(cell);
        }
        format!("cell_{place}")
    }

    /// The percentiles that the query takes of a list, which it then reads by their places.
    /// `None` where it does anything else with the list.
    fn percentiles_of(&mut self, list: &str) -> Option<Vec<usize>> {
        let form = expand(&format!("{{list_percentile({list}, @)}}"), &[]).ok()?;
        let (before, after) = form.split_once('@')?;
        let mut pcts = Vec::new();
        let mut mentions = 0;
        let bodies = self.query.steps.iter_mut().map(|step| &mut step.body);
        for sql in bodies.chain([&mut self.query.last]) {
            mentions += words(sql).filter(|word| *word == list).count();
            while let Some((head, rest)) = sql.split_once(before)
                && let Some((pct, tail)) = rest.split_once(after)
            {
                pcts.push(pct.parse().ok().filter(|&pct| pct <= 100)?);
                *sql = format!("{head}({list} ->> {}){tail}", pcts.len() - 1);
            }
        }
        (mentions == pcts.len() + 1).then_some(pcts)
    }

    fn bit(&mut self, conditions: Vec<String>) -> Option<u32> {
        if conditions.is_empty() {
            return Some(WHERE);
        }
        let place = self.filters.iter().position(|own| *own == conditions);
        let place = place.unwrap_or_else(|| {
            self.filters.push(conditions);
            self.filters.len() - 1
        });
        (place < MOST_FILTERS).then(|| 1 << place)
    }

    /// One term for each column, which gives the bits of the filters that a value fails.
    fn add_filters(&mut self, places: std::ops::Range<usize>) -> Option<()> {
        let mut by_column = BTreeMap::<_, Vec<String>>::new();
        for place in places {
            for sql in &self.filters[place] {
                match self.scope.column(sql) {
                    Some(column) => {
                        let fails = format!("((({sql}) IS NOT true) << {place})");
                        by_column.entry(column).or_default().push(fails);
                    }
                    None => self
                        .tally
                        .tests
                        .push((1 << place, Arithmetic::read(sql, &numeric)?)),
                }
            }
        }
        for fails in by_column.into_values() {
            self.tally
                .terms
                .push(self.scope.term(&fails.join(" | "), false)?);
        }
        Some(())
    }

    /// For a step that groups such a tally again, by its route alone, and only counts and sums.
    fn sum_by_route(&mut self, outer: &Select<'_>) -> Option<Vec<String>> {
        let route_key = self.tally.route_key?;
        let [route] = outer.groups[..] else {
            return None;
        };
        if self.tally.key_names.get(route) != Some(&route_key) || !outer.filter.is_empty() {
            return None;
        }
        let columns = std::mem::take(&mut self.tally.column_names);
        let place = |name: &str| columns.get(name).copied();
        let mut sums = Vec::new();
        let mut items = Vec::new();
        for &(sql, name) in &outer.items {
            let place = match sql {
                _ if sql == route => route_key,
                _ => {
                    sums.push(match sql {
                        "count(*)" => Arithmetic::Number(1),
                        _ => Arithmetic::read(inside("sum", sql)?, &place)?,
                    });
                    self.tally.key_count + sums.len() - 1
                }
            };
            items.push(format!("value ->> {place} AS {name}"));
        }
        self.cells = items;
        self.tally.route_sums = sums;
        Some(vec!["*".into()])
    }
}

/// What is inside the brackets that `sql` opens with, and what follows them.
fn bracketed(sql: &str) -> Option<(&str, &str)> {
    let sql = sql.trim_start();
    let end = closing(sql)?;
    Some((sql.get(..end)?.strip_prefix('(')?.trim(), &sql[end + 1..]))
}
