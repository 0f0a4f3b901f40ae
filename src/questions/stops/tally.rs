//! Visits, summed in one of the ways that the queries about stops read.

use super::visits::Visits;
use crate::answer::context::Context;
use crate::error::Result;
use crate::questions::timetable::shared::service_days;
use crate::store::row::Row;
use crate::store::sql;
use crate::store::statement::{Parameter, Query, Sql};

/// They make the tables that sql/stops/gaps.sql reads, from `{awaited}` and `{awaited_in_vain}`.
pub const GAP_STEPS: [Sql; 4] = [
    sql!("stops/due.sql"),
    sql!("stops/spells.sql"),
    sql!("stops/bounds.sql"),
    sql!("stops/passings.sql"),
];

/// Each is a file of sql/stops/.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Counted,
    Timed,
    Gaps,
}

pub struct VisitTally<'a> {
    visits: &'a Visits<'a>,
    measure: Measure,
    /// Where to look for buses that the export lacks.
    timetabled: Vec<Parameter>,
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
        Ok(measures.map(|measure| Self {
            visits,
            measure,
            timetabled: timetabled.clone(),
        }))
    }

    /// Runs `sql`, whose `{tallied}` is this, or which reads the gaps.
    pub fn rows<T>(
        &self,
        cx: &Context<'_>,
        sql: Sql,
        parameters: &[Parameter],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let visits = self.visits;
        let parameters = visits.parameters(cx, &[parameters, &self.timetabled].concat());
        let rows = |sql| cx.rows(visits.statement(sql), &parameters, read);
        let [awaited, in_vain] = match self.measure {
            Measure::Counted => return rows(sql.fill("tallied", "{stops/counted}")),
            Measure::Timed => return rows(sql.fill("tallied", "{stops/timed}")),
            Measure::Gaps if visits.are_of_any_bus() => {
                ["{stops/awaited_any}", "{stops/any_in_vain}"]
            }
            Measure::Gaps => ["{stops/awaited}", "{stops/awaited_in_vain}"],
        };
        cx.with_temporary_tables(|| {
            for step in GAP_STEPS {
                let step = step
                    .fill("awaited", awaited)
                    .fill("awaited_in_vain", in_vain);
                cx.run(visits.statement(step), &parameters)?;
            }
            rows(Query::from(sql).when("regularity", true))
        })
    }
}
