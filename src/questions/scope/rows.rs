//! The rows that a question is about, and the SQL that selects them.

use super::conditions;
use super::dates::Dates;
use super::dimension::Filter;
use super::route_name;
use super::runs::{each_route, within_dates};
use super::selection::{DATE_RANGE, Selection, filtering};
use super::statement;
use crate::answer::caveat::{Caveat, Pointer};
use crate::answer::context::Context;
use crate::answer::refusal::{Halt, Outcome, Refusal};
use crate::error::{Error, Result};
use crate::model::capability::DERIVED;
use crate::model::day::DateRange;
use crate::model::words::{agree, count};
use crate::store::grouping::{RowRun, Term};
use crate::store::routes::Route;
use crate::store::row::Row;
use crate::store::sql;
use crate::store::statement::{Parameter, Query, Sql, json_list};

/// Reading this many rows costs about what it does to find where their dates begin and end.
const SHORT_RUN: i64 = 200;

#[derive(Debug, Clone)]
pub struct Scope<'a> {
    pub route: Option<&'a Route>,
    /// As asked for, which may reach outside the data.
    pub dates: Option<DateRange>,
    /// Those of them that the file holds.
    pub covered: Option<DateRange>,
    filters: Vec<Filter>,
    /// What `without` leaves out. It makes the answer a what-if.
    without: Vec<Filter>,
    pub without_in_words: String,
    /// For terms that a grouping brings.
    bound: Vec<Parameter>,
    /// In order. They hold every row of the route and dates.
    pub runs: Vec<RowRun>,
    /// The runs hold no row of another route or date.
    runs_are_exact: bool,
    /// The file has flagged rows that lack a route or a date.
    has_strays: bool,
    /// Their times come from a realtime archive, and each has an uncertainty.
    pub is_derived: bool,
    /// What the choice of these rows makes it necessary to say.
    pub caveats: Vec<Caveat>,
}

impl<'a> Scope<'a> {
    pub fn choose(cx: &Context<'a>, selection: &Selection) -> Outcome<Self> {
        let dates = selection
            .date_range
            .as_ref()
            .map(|text| Dates::parse(cx.meta, DATE_RANGE.name, text))
            .transpose()?;
        let route = selection
            .route_id
            .as_ref()
            .map(|name| route_name::find(cx, name))
            .transpose()?;
        let mut filters = Vec::new();
        for dimension in filtering() {
            if let Some(text) = selection.filters.get(dimension.name) {
                filters.extend(dimension.filter(cx, text)?);
            }
        }
        filters.extend(conditions::only(cx, &selection.only)?);
        let mut scope = Self::new(cx, route, dates.as_ref().map(|dates| dates.range), filters)?;
        (scope.without, scope.without_in_words) = conditions::without(cx, &selection.without)?;
        scope.caveats = dates.map(|dates| dates.caveats).unwrap_or_default();
        if let Some(filters) = scope.filters_in_words() {
            scope.caveats.push(
                format!("Only trips {filters} are counted, so this is not the whole service.")
                    .into(),
            );
        }
        scope.caveats.extend(scope.unplaced(cx)?);
        Ok(scope)
    }

    /// Every row of a route or the network on some dates, whatever the question's filters.
    pub fn unfiltered(
        cx: &Context<'_>,
        route: Option<&'a Route>,
        dates: Option<DateRange>,
    ) -> Result<Self> {
        Self::new(cx, route, dates, Vec::new())
    }

    pub fn choose_all(cx: &Context<'_>) -> Result<Self> {
        Self::new(cx, None, None, Vec::new())
    }

    /// For a tool whose route argument is required.
    pub fn choose_route(cx: &Context<'a>, selection: &Selection) -> Outcome<(Self, &'a Route)> {
        let scope = Self::choose(cx, selection)?;
        let route = scope
            .route
            .ok_or_else(|| Error::Usage("route_id is required.".into()))?;
        Ok((scope, route))
    }

    fn new(
        cx: &Context<'_>,
        route: Option<&'a Route>,
        dates: Option<DateRange>,
        filters: Vec<Filter>,
    ) -> Result<Self> {
        let whole = route.map_or(
            RowRun {
                first: 1,
                last: cx.meta.count("rows_read") as i64,
            },
            |route| route.rows,
        );
        let chosen = route
            .map(|route| vec![route.rows])
            .or_else(|| filters.iter().find_map(|filter| filter.route_runs.clone()));
        let mut runs = chosen.clone().unwrap_or(vec![whole]);
        let narrowing = dates.filter(|_| whole.len() > SHORT_RUN);
        if let Some(dates) = narrowing {
            let of_routes = chosen.unwrap_or_else(|| each_route(cx, whole));
            runs = of_routes
                .into_iter()
                .map(|run| within_dates(cx, run, dates))
                .collect::<Result<_>>()?;
            runs.retain(|run| run.len() > 0);
        }
        Ok(Self {
            route,
            dates,
            covered: cx
                .meta
                .dates()
                .and_then(|held| dates.map_or(Some(held), |dates| dates.overlap(held))),
            filters,
            without: Vec::new(),
            without_in_words: String::new(),
            bound: Vec::new(),
            runs,
            runs_are_exact: narrowing == dates,
            has_strays: !cx.data.stray_runs.is_empty(),
            is_derived: cx.data.capabilities.has(DERIVED),
            caveats: Vec::new(),
        })
    }

    /// The same route and filters on other dates.
    pub fn on(&self, cx: &Context<'_>, dates: Option<DateRange>) -> Result<Self> {
        self.moved(cx, self.route, dates)
    }

    /// The same route and filters on the dates that these are to be compared with.
    pub fn baseline(&self, cx: &Context<'_>, dates: Dates) -> Outcome<Self> {
        if let Some(shared) = self.dates.and_then(|own| own.overlap(dates.range)) {
            let reason = format!(
                "The two periods share {shared}, so the same trips would be on both sides."
            );
            return Err(Refusal::new(reason, "Ask again with periods that do not overlap.").into());
        }
        let mut before = self.on(cx, Some(dates.range))?;
        before.caveats = dates.caveats;
        before.caveats.extend(before.unplaced(cx)?);
        Ok(before)
    }

    /// The same dates and filters on one route, or on all.
    pub fn of(&self, cx: &Context<'_>, route: Option<&'a Route>) -> Result<Self> {
        self.moved(cx, route, self.dates)
    }

    fn moved(
        &self,
        cx: &Context<'_>,
        route: Option<&'a Route>,
        dates: Option<DateRange>,
    ) -> Result<Self> {
        Ok(Self {
            without: self.without.clone(),
            without_in_words: self.without_in_words.clone(),
            ..Self::new(cx, route, dates, self.filters.clone())?
        })
    }

    /// Without its choice of a time of day. `None` if it makes none.
    pub fn at_any_hour(&self) -> Option<Self> {
        let mut scope = self.clone();
        scope
            .filters
            .retain(|filter| filter.term.column != "local_minute");
        (scope.filters.len() < self.filters.len()).then_some(scope)
    }

    /// With nothing left out.
    pub fn official(&self) -> Self {
        Self {
            without: Vec::new(),
            ..self.clone()
        }
    }

    pub fn leaves_out(&self) -> bool {
        !self.without.is_empty()
    }

    pub fn is_what_if(&self, cx: &Context<'_>) -> bool {
        cx.is_what_if() || self.leaves_out()
    }

    fn conditions(&self) -> impl Iterator<Item = &Filter> {
        self.filters.iter().chain(&self.without)
    }

    pub fn narrowed(&self, term: Term, parameters: &[Parameter]) -> Self {
        let mut scope = self.clone();
        scope.filters.push(Filter {
            term,
            parameters: parameters.to_vec(),
            words: None,
            route_runs: None,
        });
        scope
    }

    /// With its runs cut down to these. A script has every row that its filters allow.
    pub fn within(mut self, parts: impl IntoIterator<Item = RowRun>) -> Self {
        let all = std::mem::take(&mut self.runs);
        for RowRun { first, last } in parts {
            let onwards = &all[all.partition_point(|run| run.last < first)..];
            let shared = onwards.iter().take_while(|run| run.first <= last);
            self.runs.extend(shared.map(|run| RowRun {
                first: first.max(run.first),
                last: last.min(run.last),
            }));
        }
        self.runs.sort_unstable_by_key(|run| run.first);
        self
    }

    pub fn binding(&self, parameters: &[Parameter]) -> Self {
        Self {
            bound: [&self.bound, parameters].concat(),
            ..self.clone()
        }
    }

    /// With one run from its first row to its last, for a query that reaches its rows by their keys.
    pub fn spanned(&self) -> Self {
        Self {
            runs: vec![self.span()],
            runs_are_exact: false,
            ..self.clone()
        }
    }

    fn span(&self) -> RowRun {
        RowRun {
            first: self.runs.first().map_or(1, |run| run.first),
            last: self.runs.last().map_or(0, |run| run.last),
        }
    }

    /// Of its runs. Its filters may leave fewer.
    pub fn row_count(&self) -> i64 {
        self.runs.iter().map(|run| run.len()).sum()
    }

    pub fn is_filtered(&self) -> bool {
        self.conditions().next().is_some()
    }

    /// Whether it chooses among one route's trips of a day, by something that an absent trip would not show.
    pub fn chooses_within_days(&self) -> bool {
        let of_any_trip = ["route_id", "service_date", "exception_set"];
        self.conditions()
            .any(|filter| !of_any_trip.contains(&filter.term.column))
    }

    /// Every condition on its rows; with `in_runs`, only those that a row of its runs can fail.
    pub fn terms(&self, in_runs: bool) -> Vec<Term> {
        let route = self.route.map(|_| Term::new("route_id", "{} = :route_id"));
        let dates = self
            .dates
            .map(|_| Term::new("service_date", "{} BETWEEN :first_date AND :last_date"));
        let place = route
            .into_iter()
            .chain(dates)
            .filter(|_| !(in_runs && self.runs_are_exact));
        place
            .chain(self.conditions().map(|filter| filter.term.clone()))
            .collect()
    }

    /// `sql`, with `{scoped}` as these rows, less those that fail `filters`, under `keys`; and `{strays}` as those that may be.
    pub fn statement(&self, sql: impl Into<Query>, keys: &[Term], filters: &[Term]) -> Query {
        statement::fill(
            sql.into(),
            keys,
            &[&self.terms(false), filters].concat(),
            self.runs.len() > 1,
        )
        .when("has_strays", self.has_strays)
    }

    /// Its own, and then `more`.
    pub fn parameters(&self, cx: &Context<'_>, more: &[Parameter]) -> Vec<Parameter> {
        let what_if_s = Some(cx.policy.threshold_s)
            .filter(|&threshold_s| threshold_s != cx.data.policy.threshold_s);
        let runs: Vec<_> = self.runs.iter().map(|run| [run.first, run.last]).collect();
        let mut parameters = vec![
            (":late_threshold_s", what_if_s.into()),
            (
                ":route_id",
                self.route.map(|route| route.id.to_string()).into(),
            ),
            (
                ":first_date",
                self.dates.map(|dates| dates.from.to_string()).into(),
            ),
            (
                ":last_date",
                self.dates.map(|dates| dates.to.to_string()).into(),
            ),
            (":first_row_id", self.span().first.into()),
            (":last_row_id", self.span().last.into()),
            (":row_runs", json_list(runs)),
            (":stray_runs", json_list(&cx.data.stray_runs)),
        ];
        parameters.extend(
            self.conditions()
                .flat_map(|filter| &filter.parameters)
                .chain(&self.bound)
                .chain(more)
                .cloned(),
        );
        parameters
    }

    /// Runs `sql` over these rows.
    pub fn rows<T>(
        &self,
        cx: &Context<'_>,
        sql: Sql,
        keys: &[Term],
        parameters: &[Parameter],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        cx.rows(
            self.statement(sql, keys, &[]),
            &self.parameters(cx, parameters),
            read,
        )
    }

    /// For the tables that number routes and days.
    pub fn numbers(&self) -> [Parameter; 4] {
        [
            (
                ":first_route_no",
                self.route.map_or(0, |route| route.number).into(),
            ),
            (
                ":last_route_no",
                self.route.map_or(u32::MAX, |route| route.number).into(),
            ),
            // Day 0 stands for no date, so it is in only when no dates were asked for.
            (
                ":first_day_no",
                self.dates.map_or(0, |dates| dates.from.0.max(1)).into(),
            ),
            (
                ":last_day_no",
                self.dates.map_or(i32::MAX, |dates| dates.to.0).into(),
            ),
        ]
    }

    /// Flagged rows that lack a route or a date, and could be among these.
    pub fn unplaced_count(&self, cx: &Context<'_>) -> Result<u64> {
        cx.row(sql!("scope/unplaced.sql"), &self.numbers(), |row| {
            row.get("unplaced_count")
        })
    }

    pub fn unplaced(&self, cx: &Context<'_>) -> Result<Option<Caveat>> {
        let rows = self.unplaced_count(cx)?;
        Ok((rows > 0).then(|| {
            Pointer::UnplacedRows.after(format!(
                "{} {} no usable route or date, and could belong to any route or day here",
                count(rows, "flagged row"),
                agree(rows, "has", "have"),
            ))
        }))
    }

    /// A refusal that states these dates.
    pub fn refusal(&self, reason: impl Into<String>, what_is_possible: &str) -> Halt {
        Halt::from(Refusal::new(reason, what_is_possible)).about(self.covered)
    }

    fn filters_in_words(&self) -> Option<String> {
        let each: Vec<&str> = self
            .filters
            .iter()
            .filter_map(|filter| filter.words.as_deref())
            .collect();
        (!each.is_empty()).then(|| each.join(" "))
    }

    /// "R-12", or "The network (trips on Monday)", to open a sentence.
    pub fn subject(&self) -> String {
        let name = self.route.map_or("The network".into(), Route::name);
        self.filters_in_words()
            .map_or(name.clone(), |filters| format!("{name} (trips {filters})"))
    }

    /// " from 2026-06-15 to 2026-06-19", or nothing where the file has no dates.
    pub fn when(&self) -> String {
        match self.covered {
            Some(dates) if dates.from == dates.to => format!(" on {dates}"),
            Some(dates) => format!(" from {dates}"),
            None => String::new(),
        }
    }
}
