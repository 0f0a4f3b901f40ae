//! Whose trips, on which dates and under which terms; and the SQL that says so.

use foldhash::HashMap;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::contract::clause::Subject;
use crate::model::day::DateRange;
use crate::model::words::{clip, route_in_words};
use crate::questions::figures::tally::Tally;
use crate::questions::scope::dimension::ROUTE;
use crate::questions::scope::rows::Scope;
use crate::questions::timetable::shared::service_days;
use crate::store::cache::clauses;
use crate::store::contract::Terms;
use crate::store::contract::tables::{TABLES, select};
use crate::store::grouping::{Grouping, RowRun, Term};
use crate::store::statement::{Parameter, Sql, Statement};

const FEW_PARTIES: usize = 2;

pub struct Reckoning<'a> {
    pub terms: &'a Terms,
    pub is_draft: bool,
    pub party: Option<&'a str>,
    /// Whole periods.
    pub dates: DateRange,
    /// Every party's rows, because a day or a route is judged by all of them.
    pub scope: Scope<'a>,
}

impl<'a> Reckoning<'a> {
    /// Of every period that meets `asked`; `None` where none does.
    pub fn new(
        cx: &Context<'_>,
        terms: &'a Terms,
        party: Option<&'a str>,
        asked: DateRange,
    ) -> Result<Option<Self>> {
        let periods = terms.periods().map(|period| period.item.dates);
        let met = periods.filter(|dates| dates.overlap(asked).is_some());
        let Some(dates) = met.reduce(|first, last| DateRange {
            from: first.from,
            to: last.to,
        }) else {
            return Ok(None);
        };
        Ok(Some(Self {
            terms,
            is_draft: false,
            party,
            dates,
            scope: Scope::unfiltered(cx, None, Some(dates))?,
        }))
    }

    /// For a sentence.
    pub fn name(&self, party: &str) -> String {
        match self.terms.first().party.value == ROUTE.name {
            true => route_in_words(party),
            false => clip(party),
        }
    }

    /// The rows of one party.
    pub fn scope_of(&self, party: &str) -> Scope<'a> {
        self.scope.narrowed(
            Term::new(self.terms.party_column(), "{} = :party"),
            &[(":party", party.to_owned().into())],
        )
    }

    /// The same for each of `parties`. Where they are many, each reads only the routes that it ran.
    pub fn scopes_of(&self, cx: &Context<'_>, parties: &[&str]) -> Result<Vec<Scope<'a>>> {
        let mut scopes: Vec<_> = parties.iter().map(|party| self.scope_of(party)).collect();
        if parties.len() > FEW_PARTIES {
            let grouping =
                Grouping::counted([Term::column(self.terms.party_column()), ROUTE.term()]);
            let ran = Tally::of(cx, &self.scope, grouping)?
                .counts_by_pair(cx, "the routes of each party")?;
            let mut routes = HashMap::<&str, Vec<RowRun>>::default();
            for (party, route) in ran.iter().map(|counts| &counts.key) {
                routes
                    .entry(party)
                    .or_default()
                    .extend(cx.data.routes.with_id(route).map(|route| route.rows));
            }
            for (scope, party) in scopes.iter_mut().zip(parties) {
                let own = routes.remove(party).unwrap_or_default();
                scope.runs.retain(|run| {
                    own.iter()
                        .any(|rows| rows.first <= run.last && run.first <= rows.last)
                });
            }
        }
        Ok(scopes)
    }

    /// `sql`, with its `{contract/events}`.
    pub fn statement(&self, cx: &Context<'_>, sql: Sql) -> Result<Statement> {
        // A query's own table hides the file's of the same name.
        let mut draft = String::new();
        for table in TABLES.iter().filter(|_| self.is_draft) {
            draft += &format!(
                "{table} AS MATERIALIZED (\n    {}\n),\n",
                select(cx.connection, table)?
            );
        }
        let party = Term::column(self.terms.party_column());
        let sql = sql.fill("draft", &draft);
        Ok(self.scope.statement(sql, &[party], &[]))
    }

    /// With `:cached` unset.
    pub fn parameters(&self, cx: &Context<'_>, more: &[Parameter]) -> Vec<Parameter> {
        let mut clauses = self.terms.clauses();
        let judges_waits = clauses.any(|clause| clause.item.subject == Subject::ExcessWait);
        let waited_on = service_days::around(cx, self.scope.covered).filter(|_| judges_waits);
        let own = [
            service_days::every_route(cx),
            service_days::days(cx, waited_on),
            (":party", self.party.map(str::to_owned).into()),
            (":terms", self.is_draft.then(|| self.terms.as_json()).into()),
            (":cached", None::<String>.into()),
        ];
        self.scope.parameters(cx, &[&own, more].concat())
    }

    /// `:cached`, where the scope is large enough to need it.
    pub fn cached(&self, cx: &Context<'_>) -> Result<Option<Parameter>> {
        if self.scope.most_rows() <= cx.data.cache_above_rows {
            return Ok(None);
        }
        let request = clauses::Request {
            runs: &self.scope.runs,
            terms: self.terms,
            dates: self.dates,
            party: self.party,
            watch: &|| cx.conditions.watch.check(),
        };
        Ok(Some((
            ":cached",
            clauses::count(cx.connection, &request)?.into(),
        )))
    }
}
