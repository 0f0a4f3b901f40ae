//! Visits, summed in one of the ways that the queries about stops read.

use super::visits::Visits;
use crate::answer::context::Context;
use crate::error::Result;
use crate::questions::timetable::shared::service_days;
use crate::store::row::Row;
use crate::store::sql;
use crate::store::statement::{Parameter, Sql};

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
        let statement = self.visits.statement(sql.fill("tallied", from_rows.text));
        let parameters = self
            .visits
            .parameters(cx, &[parameters, &self.timetabled].concat());
        cx.rows(statement, &parameters, read)
    }
}
