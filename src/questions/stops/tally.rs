//! Visits, summed in one of the ways that the queries about stops read.

use rusqlite::Row;

use super::visits::Visits;
use crate::answer::context::Context;
use crate::error::Result;
use crate::questions::timetable::shared::service_days;
use crate::store::cache::stand_in::StandIn;
use crate::store::cache::visits::{self, Measure, Request};
use crate::store::sql;
use crate::store::statement::{Parameter, Sql, Statement, bound};

/// A trip's visits cost SQLite about as much to sum as this many trips do.
const COST_IN_TRIPS: i64 = 10;

pub struct VisitTally<'a> {
    visits: &'a Visits<'a>,
    measure: Measure,
    /// Where to look for buses that the export lacks.
    timetabled: Vec<Parameter>,
    /// `None` where SQLite is to make it from the rows.
    summed: Option<StandIn>,
}

impl<'a> VisitTally<'a> {
    pub fn of(cx: &Context<'_>, visits: &'a Visits<'a>, measure: Measure) -> Result<Self> {
        let [tally] = Self::of_each(cx, visits, [measure])?;
        Ok(tally)
    }

    pub fn of_each<const N: usize>(
        cx: &Context<'_>,
        visits: &'a Visits<'a>,
        measures: [Measure; N],
    ) -> Result<[Self; N]> {
        let mut timetabled = Vec::new();
        if measures.contains(&Measure::Gaps) {
            let scope = &visits.scope;
            timetabled.push(service_days::routes(cx, scope.route)?);
            let dates = scope.covered.filter(|_| !scope.chooses_within_days());
            timetabled.push(service_days::days(cx, service_days::around(cx, dates)));
        }
        let mut summed = None;
        // One stop's gaps are few, whatever the routes: the time goes on finding its visits.
        let are_few = visits.are_of_any_bus() && measures.contains(&Measure::Gaps);
        if !are_few && COST_IN_TRIPS * visits.scope.most_rows() > cx.data.cache_above_rows {
            let each_visit = visits.statement(sql!("stops/each_visit.sql").into());
            let mut statement = bound(
                cx.connection,
                &each_visit.text()?,
                &visits.parameters(cx, &[]),
            )?;
            let request = Request {
                is_one_route: visits.scope.route.is_some(),
                is_stop_named: visits.stop_ids.is_some(),
                window: cx.policy.stop_window,
            };
            let each_absent = Statement::from(sql!("stops/each_absent.sql")).text()?;
            let mut absent = (!timetabled.is_empty())
                .then(|| {
                    bound(
                        cx.connection,
                        &each_absent,
                        &visits.parameters(cx, &timetabled),
                    )
                })
                .transpose()?;
            let absent = absent.as_mut().map(|absent| absent.raw_query());
            let stand_ins = visits::tally(statement.raw_query(), absent, measures, &request)?;
            summed = Some(stand_ins.into_iter());
        }
        Ok(measures.map(|measure| Self {
            visits,
            measure,
            timetabled: timetabled.clone(),
            summed: summed.as_mut().and_then(Iterator::next),
        }))
    }

    /// Runs `sql`, whose `{tallied}` is this.
    pub fn rows<T>(
        &self,
        cx: &Context<'_>,
        sql: Sql,
        parameters: &[Parameter],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let from_rows = match self.measure {
            Measure::Counted => sql!("stops/counted.sql"),
            Measure::Timed => sql!("stops/timed.sql"),
            Measure::Gaps if self.visits.are_of_any_bus() => sql!("stops/awaited_any.sql"),
            Measure::Gaps => sql!("stops/awaited.sql"),
        };
        let statement =
            |tallied: &str| -> Statement { self.visits.statement(sql.fill("tallied", tallied)) };
        let parameters = self
            .visits
            .parameters(cx, &[parameters, &self.timetabled].concat());
        cx.tallied_rows(
            statement,
            from_rows.text,
            self.summed.as_ref(),
            parameters,
            read,
        )
    }
}
