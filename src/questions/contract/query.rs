//! Whose trips, on which dates and under which terms.

use std::sync::Arc;

use rusqlite::types::Value;

use super::reasons::Private;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::{DateRange, Day};
use crate::model::words::{clip, route_in_words};
use crate::questions::figures::tally::routes_of_each;
use crate::questions::scope::dimension::ROUTE;
use crate::questions::scope::rows::Scope;
use crate::store::contract::Terms;
use crate::store::grouping::{RowRun, Term};

const FEW_PARTIES: usize = 2;
/// How far a statement looks back, to see on which days and at which minutes a party usually runs.
pub const HISTORY_DAYS: i32 = 28;

#[derive(Clone)]
pub struct StatementQuery<'a> {
    pub terms: &'a Terms,
    /// The terms are not the sealed ones. It follows "What if".
    pub what_if: Option<&'a str>,
    pub party: Option<&'a str>,
    /// Whole periods.
    pub dates: DateRange,
    /// Every party's rows, because a day or a route is judged by all of them.
    pub scope: Scope<'static>,
    /// Earlier than those where a period that was paid has a balance to bring forward.
    pub first_judged: Day,
    pub with_history: Scope<'static>,
    /// Trips to judge on a proposed timetable, as sql/contract/replayed.sql has them.
    pub replayed: Option<Value>,
    pub known: Option<&'a Known>,
}

/// What was found for one party along with every other, and would take a pass over all their trips to find again.
pub struct Known {
    /// The rows of the routes that it ran.
    pub runs: Vec<RowRun>,
    pub private: Arc<Private>,
    /// The query's scope, and the same with its history.
    pub scopes: Arc<[Scope<'static>; 2]>,
}

impl<'a> StatementQuery<'a> {
    /// Of every period that meets `asked`; `None` where none does.
    pub fn new(
        cx: &Context<'_>,
        terms: &'a Terms,
        party: Option<&'a str>,
        asked: DateRange,
    ) -> Result<Option<Self>> {
        Self::knowing(cx, terms, party, asked, None)
    }

    pub fn knowing(
        cx: &Context<'_>,
        terms: &'a Terms,
        party: Option<&'a str>,
        asked: DateRange,
        known: Option<&'a Known>,
    ) -> Result<Option<Self>> {
        let periods = terms.periods().map(|period| period.item.dates);
        let met = periods.filter(|dates| dates.overlap(asked).is_some());
        let Some(dates) = met.reduce(|first, last| DateRange {
            from: first.from,
            to: last.to,
        }) else {
            return Ok(None);
        };
        let is_paid = |own: &DateRange| {
            cx.data
                .dealings
                .first_payment
                .is_some_and(|paid| paid <= own.to)
        };
        let first_paid = terms
            .periods()
            .map(|period| period.item.dates)
            .find(is_paid);
        let first_judged = first_paid.map_or(dates.from, |paid| paid.from.min(dates.from));
        let from = first_judged.plus(-HISTORY_DAYS);
        let [scope, with_history] = match known {
            Some(known) => (*known.scopes).clone(),
            None => [
                Scope::unfiltered(cx, None, Some(dates))?,
                Scope::unfiltered(cx, None, Some(DateRange { from, ..dates }))?,
            ],
        };
        Ok(Some(Self {
            terms,
            what_if: None,
            replayed: None,
            known,
            first_judged,
            party,
            dates,
            scope,
            with_history,
        }))
    }

    /// Its earlier periods and its later ones, where there are several, with rows enough to be worth two cores.
    pub fn halves(&self, cx: &Context<'_>) -> Result<Option<[Self; 2]>> {
        let starts = self.terms.periods().map(|period| period.item.dates.from);
        let starts = Vec::from_iter(
            starts.filter(|from| (self.first_judged..=self.dates.to).contains(from)),
        );
        if starts.len() < 2 || self.scope.row_count() <= cx.data.cache_above_rows {
            return Ok(None);
        }
        let half = |dates: DateRange, days_after: i32| -> Result<Self> {
            let read = DateRange {
                from: dates.from.plus(-HISTORY_DAYS),
                to: dates.to.plus(days_after),
            };
            Ok(Self {
                dates,
                first_judged: dates.from,
                with_history: Scope::unfiltered(cx, None, Some(read))?,
                ..self.clone()
            })
        };
        let middle = starts[starts.len() / 2];
        let earlier = DateRange {
            from: self.first_judged,
            to: middle.plus(-1),
        };
        let later = DateRange {
            from: middle,
            ..self.dates
        };
        // A night trip may be repeated under the next date.
        Ok(Some([half(earlier, 1)?, half(later, 0)?]))
    }

    /// The ledger is of the sealed contract's parties, and in its currency.
    pub fn has_ledger(&self, cx: &Context<'_>) -> bool {
        let is_alike = |sealed: &Terms| {
            sealed.party_column() == self.terms.party_column()
                && sealed.first().currency == self.terms.first().currency
        };
        !cx.data.dealings.entry_dates.is_empty() && cx.data.terms.as_ref().is_some_and(is_alike)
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
        let mut scope = self.scope.narrowed(
            Term::new(self.terms.party_column(), "{} = :party"),
            &[(":party", party.to_owned().into())],
        );
        if let Some(known) = self.known {
            scope.runs.clone_from(&known.runs);
        }
        scope
    }

    /// The same for each of `parties`. Where they are many, each reads only the routes that it ran.
    pub fn scopes_of(&self, cx: &Context<'_>, parties: &[&str]) -> Result<Vec<Scope<'a>>> {
        let mut scopes: Vec<_> = parties.iter().map(|party| self.scope_of(party)).collect();
        if parties.len() > FEW_PARTIES {
            let mut routes =
                routes_of_each(cx, &self.scope, Term::column(self.terms.party_column()))?;
            // Rows with no route may be anyone's.
            let no_route = cx.data.routes.rows_of_none();
            for (scope, party) in scopes.iter_mut().zip(parties) {
                let own = routes.remove(*party).unwrap_or_default();
                *scope = scope.clone().within(own.into_iter().chain([no_route]));
            }
        }
        Ok(scopes)
    }
}
