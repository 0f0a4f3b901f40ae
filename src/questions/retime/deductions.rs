//! What the contract would have deducted, had the later weeks run to the proposal.

use schemars::JsonSchema;
use serde::Serialize;

use super::read::AsRun;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::DateRange;
use crate::model::retime::replay::Replay;
use crate::questions::contract::figures::statements;
use crate::questions::contract::query::StatementQuery;
use crate::store::statement::json_list;

#[derive(Serialize, JsonSchema)]
pub struct Deductions {
    /// The contract's whole periods that the later weeks fall in. Only those weeks are replayed.
    pub dates: DateRange,
    pub currency: String,
    /// The official amount, over every party.
    pub deduction: String,
    pub proposed_deduction: String,
    /// Clauses on visits to stops are left as they ran.
    #[serde(skip)]
    pub has_stop_clauses: bool,
}

impl Deductions {
    /// `None` where no contract holds for the later weeks.
    pub fn of(cx: &Context<'_>, run: &AsRun<'_>, replay: &Replay<'_>) -> Result<Option<Self>> {
        let Some(terms) = &cx.data.terms else {
            return Ok(None);
        };
        let Some(mut query) = StatementQuery::new(cx, terms, None, run.later)? else {
            return Ok(None);
        };
        let official = statements(cx, &query)?;
        if official.all.is_empty() {
            return Ok(None);
        }
        let changed = run
            .service
            .trips
            .iter()
            .enumerate()
            .filter_map(|(place, trip)| {
                let change = replay.changes[trip.departure];
                let moved_s = replay.trip(place)?.delay_s + change.end_s() - trip.delay_s?;
                (run.service.is_later(place) && (change.is_any() || moved_s != 0)).then_some([
                    trip.row_id,
                    change.later_s(),
                    change.longer_s,
                    moved_s,
                ])
            });
        query.replayed = Some(json_list(Vec::from_iter(changed)));
        Ok(Some(Self {
            dates: query.dates,
            currency: terms.first().currency.code.clone(),
            deduction: official.total,
            proposed_deduction: statements(cx, &query)?.total,
            has_stop_clauses: terms.clauses().any(|own| own.item.subject.is_of_visits()),
        }))
    }
}
