//! Runs the files of sql/contract/ in order. Each leaves a temporary table for the next, because SQLite copies a step of
//! one query for each use, and limits the copies.

use rusqlite::types::Value;

use super::likeness;
use super::query::{HISTORY_DAYS, StatementQuery};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::capability::{DERIVED, SERVICE_DELIVERED, WITNESS};
use crate::model::contract::clause::{Clause, Subject};
use crate::model::kept::KM;
use crate::questions::figures::tally::believable;
use crate::questions::stops::tally::GAP_STEPS;
use crate::questions::timetable::shared::service_days;
use crate::store::contract::tables::stand_ins;
use crate::store::grouping::Term;
use crate::store::row::Row;
use crate::store::statement::{Parameter, Query, Sql};
use crate::store::{insert, sql, whole_table};
use rusqlite::params_from_iter;

/// Of a row of `kept_values`. No trip is 10,000 km long, and the bound keeps products within 64 bits.
const METRES: &str = "iif(thousandths BETWEEN 1 AND 10000000, thousandths, NULL)";

/// What the last query reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// `judged`, in which no trip stands for another.
    EachTrip,
    /// `lines` and `accounts`.
    Amounts,
}

impl StatementQuery<'_> {
    /// The rows of `last`, after the steps that it rests on.
    pub fn rows<T>(
        &self,
        cx: &Context<'_>,
        last: (Sql, Detail),
        more: &[Parameter],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.rows_choosing(cx, last, more, || Ok(None), read)
    }

    /// The same, where `choose` reads the steps' tables and gives `last` one more parameter.
    pub fn rows_choosing<T>(
        &self,
        cx: &Context<'_>,
        (last, detail): (Sql, Detail),
        more: &[Parameter],
        choose: impl FnOnce() -> Result<Option<Parameter>>,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let parameters = self.parameters(cx, detail, more);
        cx.with_temporary_tables(|| {
            match (detail == Detail::Amounts)
                .then(|| self.halves(cx))
                .transpose()?
                .flatten()
            {
                None => self.make_tables(cx, detail, more)?,
                Some(halves) => {
                    let steps = self.all_steps(cx, detail)?;
                    steps.iter().for_each(|step| cx.note(step, &parameters));
                    cx.unnoted(|cx| self.make_tables_by_halves(cx, &halves, more))?;
                }
            }
            let parameters = Vec::from_iter(choose()?.into_iter().chain(parameters));
            cx.rows(self.filled(cx, last, detail), &parameters, read)
        })
    }

    fn make_tables(&self, cx: &Context<'_>, detail: Detail, more: &[Parameter]) -> Result<()> {
        let parameters = self.parameters(cx, detail, more);
        let mut steps = self.all_steps(cx, detail)?.into_iter();
        steps.try_for_each(|step| cx.run(step, &parameters))
    }

    /// Each half on its own core and connection. No step looks from one period to another, so the tables that the last
    /// query reads need only be put end to end.
    fn make_tables_by_halves(
        &self,
        cx: &Context<'_>,
        [earlier, later]: &[Self; 2],
        more: &[Parameter],
    ) -> Result<()> {
        let mut tables = vec!["days", "in_force", "accounts", "lines"];
        tables.extend(self.has_rates().then_some("earnings"));
        tables.extend(cx.data.dealings.has_waivers.then_some("waived"));
        let made_apart = |cx: &Context<'_>| {
            later.make_tables(cx, Detail::Amounts, more)?;
            let each = tables.iter().map(|table| whole_table(cx.connection, table));
            each.collect::<Result<Vec<_>>>()
        };
        let ((), later_rows) = cx.both(
            self.scope.row_count(),
            |cx| earlier.make_tables(cx, Detail::Amounts, more),
            |cx| cx.with_temporary_tables(|| made_apart(cx)),
        )?;
        let mut each = tables.iter().zip(later_rows);
        each.try_for_each(|(table, rows)| {
            insert(cx.connection, table, rows.iter().map(params_from_iter))
        })
    }

    fn all_steps(&self, cx: &Context<'_>, detail: Detail) -> Result<Vec<Query>> {
        let mut steps = Vec::new();
        if self.needs_stand_ins(cx) {
            for (table, rows) in stand_ins(cx.connection, self.what_if.is_some())? {
                steps.push(
                    sql!("contract/stand_in.sql")
                        .fill("table", table)
                        .fill("rows", &rows),
                );
            }
        }
        if self.replayed.is_some() {
            let replay = [
                sql!("contract/replayed.sql"),
                sql!("contract/replayed_rows.sql"),
                sql!("contract/replayed_trips.sql"),
            ];
            steps.extend(replay.map(Query::from));
        }
        steps.extend(
            self.steps(cx, detail)
                .into_iter()
                .map(|sql| self.filled(cx, sql, detail)),
        );
        Ok(steps)
    }

    fn any(&self, test: fn(&Clause) -> bool) -> bool {
        self.terms.clauses().any(|own| test(own.item))
    }

    fn counts_buses(&self) -> bool {
        self.any(|own| own.subject == Subject::BusDay)
    }

    fn judges_waits(&self) -> bool {
        self.any(|own| own.subject == Subject::ExcessWait)
    }

    fn has_rates(&self) -> bool {
        self.any(|own| own.rate.is_some())
    }

    fn needs_stand_ins(&self, cx: &Context<'_>) -> bool {
        self.what_if.is_some() || cx.data.earlier_release.is_some()
    }

    fn steps(&self, cx: &Context<'_>, detail: Detail) -> Vec<Sql> {
        let steps = [
            (sql!("contract/days.sql"), true),
            (sql!("contract/in_force.sql"), true),
            (sql!("contract/wide_exceptions.sql"), true),
            (sql!("contract/wide_exception_days.sql"), true),
            (
                sql!("contract/waiver_days.sql"),
                cx.data.dealings.has_waivers,
            ),
            (sql!("contract/rivals.sql"), true),
            (sql!("contract/echoes.sql"), true),
            (sql!("contract/party_days.sql"), true),
            (sql!("contract/party_days_by_party.sql"), true),
            (sql!("contract/trip_days.sql"), true),
            (sql!("contract/runners.sql"), true),
            (
                sql!("contract/route_runners.sql"),
                cx.data.capabilities.has(SERVICE_DELIVERED),
            ),
            (sql!("contract/alike.sql"), true),
            (sql!("contract/covered.sql"), true),
            (sql!("contract/judged.sql"), true),
            (sql!("contract/bus_days.sql"), self.counts_buses()),
            (sql!("contract/shortfalls.sql"), self.counts_buses()),
        ];
        let gaps = GAP_STEPS
            .into_iter()
            .chain([sql!("contract/excess_waits.sql")]);
        let gaps = gaps.map(|sql| (sql, self.judges_waits()));
        let of_amounts = [
            (sql!("contract/tallied.sql"), true),
            (sql!("contract/accounts.sql"), true),
            (sql!("contract/counted.sql"), true),
            (sql!("contract/earnings.sql"), self.has_rates()),
            (sql!("contract/lines.sql"), true),
            (sql!("contract/waived.sql"), cx.data.dealings.has_waivers),
        ];
        let of_amounts = gaps.chain(of_amounts).filter(|_| detail == Detail::Amounts);
        let all = steps.into_iter().chain(of_amounts);
        all.filter_map(|(sql, is_needed)| is_needed.then_some(sql))
            .collect()
    }

    fn filled(&self, cx: &Context<'_>, sql: Sql, detail: Detail) -> Query {
        let (terms, capabilities) = (self.terms, &cx.data.capabilities);
        let km = cx.data.kept.iter().find(|column| column.name == KM);
        let km = km.filter(|_| self.any(|own| own.subject.is_by_km()));
        let longest = km.map(|km| {
            format!(
                "(SELECT max({METRES}) FROM kept_values WHERE column_no = {})",
                km.number
            )
        });
        let km = km.map_or("NULL".into(), |km| likeness::of_kept(METRES, km.slot()));
        // Derived times and a witness's are each a trip's own.
        let is_single = match detail == Detail::EachTrip || capabilities.has(DERIVED) {
            true => "true",
            false if capabilities.has(WITNESS) => "status = 'flagged'",
            false => "false",
        };
        let like_visits = match detail {
            Detail::EachTrip => "visit_id".into(),
            Detail::Amounts => likeness::of_visits(terms),
        };
        let statement = sql
            .fill("party", &likeness::value_of(terms.party_column()))
            .fill("km", &km)
            .fill("history_days", &HISTORY_DAYS.to_string())
            .fill("most_km", longest.as_deref().unwrap_or("0"))
            .fill("is_single", is_single)
            .fill(
                "classes",
                &format!("{km} IS NULL, {}", likeness::of_trips(terms)),
            )
            .fill("like_visits", &like_visits)
            .fill("awaited", "{contract/awaited}")
            .fill("awaited_in_vain", "{contract/awaited_in_vain}")
            .when("kept_trips", !cx.data.kept.is_empty())
            .when("regularity", false)
            .when("buses", self.counts_buses())
            .when(
                "fleet_sizes",
                self.any(|own| own.subject == Subject::BusDay && !own.counts_listed_buses()),
            )
            .when("visits", self.any(|own| own.subject.is_of_visits()))
            .when("waits", self.judges_waits())
            .when("waivers", cx.data.dealings.has_waivers)
            .when("ledger", self.has_ledger(cx))
            .when("rates", self.has_rates())
            .when("timetable", capabilities.has(SERVICE_DELIVERED))
            .when("witness", capabilities.has(WITNESS))
            .when("undated", !cx.data.stray_runs.is_empty())
            .when("not_in_service", cx.meta.count("not_in_service_count") > 0);
        self.with_history
            .statement(statement, &[Term::column(terms.party_column())], &[])
    }

    /// The first that is shown.
    pub fn first_period(&self) -> Parameter {
        let first = self
            .terms
            .periods()
            .find(|own| own.item.dates.from == self.dates.from);
        (
            ":first_period_no",
            first.map(|own| own.number as i64).into(),
        )
    }

    fn parameters(&self, cx: &Context<'_>, detail: Detail, more: &[Parameter]) -> Vec<Parameter> {
        let from = match detail {
            Detail::EachTrip => self.dates.from,
            Detail::Amounts => self.first_judged,
        };
        // Unless `more` sets them.
        let unset = [":claims", ":clauses", ":lines_of"]
            .into_iter()
            .filter(|name| more.iter().all(|(own, _)| own != name));
        let unset = Vec::from_iter(unset.map(|name| (name, None::<String>.into())));
        let needs_days = cx.data.capabilities.has(WITNESS) || self.judges_waits();
        let days = service_days::around(cx, self.with_history.covered).filter(|_| needs_days);
        let own = [
            service_days::every_route(cx),
            service_days::days(cx, days),
            (":from_date", from.to_string().into()),
            (":to_date", self.dates.to.to_string().into()),
            self.first_period(),
            (":party", self.party.map(str::to_owned).into()),
            (
                ":terms",
                self.needs_stand_ins(cx)
                    .then(|| self.terms.as_json())
                    .into(),
            ),
            (":replayed", self.replayed.clone().unwrap_or(Value::Null)),
            believable(),
        ];
        self.with_history
            .parameters(cx, &[&own, &unset[..], more].concat())
    }
}
