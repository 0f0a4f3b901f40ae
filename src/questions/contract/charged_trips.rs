//! The trips behind a statement's lines.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::StatementQuery;
use super::steps::Detail;
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::model::contract::clause::{Breach, ClauseKind};
use crate::model::rounding::minutes;
use crate::model::trip::iso_time;
use crate::model::words::quoted;
use crate::store::contract::Terms;
use crate::store::row;
use crate::store::sql;
use crate::store::statement::{json_list, named};

/// In place of a clause's number.
pub const EVERY_CLAUSE: &str = "all";
/// Likewise, for the trips that money is held for under any clause.
pub const HELD: &str = "held";

/// A trip, a run absent from the export, or a day's buses not run.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChargedTrip {
    pub period: String,
    pub clause: String,
    pub outcome: Breach,
    /// Empty for a row that has no usable date.
    #[serde(skip_deserializing)]
    pub service_date: String,
    pub trip_id: Option<String>,
    pub route_id: Option<String>,
    /// For bus-days, the buses whose trips were all cancelled.
    pub vehicle_plate: Option<String>,
    /// The departure where the clause judges that, else the arrival. For an absent run, the time that it was due out.
    #[serde(skip_deserializing)]
    pub scheduled: Option<String>,
    #[serde(skip_deserializing)]
    pub actual: Option<String>,
    #[serde(skip_deserializing)]
    pub delay_s: Option<i64>,
    #[serde(skip_deserializing)]
    pub delay_min: Option<f64>,
    /// 1, a day's buses not run, or the trip's stop visits that count.
    pub count: u64,
    /// Charged, or else held, before any cap. Null under a target, whose amount comes from a share of all trips.
    #[serde(skip_deserializing)]
    pub amount: Option<String>,
    /// A disclosed exception covers all of it.
    pub excepted: bool,
    pub row_id: Option<i64>,
    pub source: Option<String>,
    pub source_line: Option<u64>,
    /// Its actual time is a witness's.
    #[serde(rename(deserialize = "is_witnessed"))]
    pub witnessed: bool,
    #[serde(skip_serializing)]
    pub party: String,
}

/// Unless the contract has a clause of that name.
pub fn is_for_held(terms: &Terms, clause: &str) -> bool {
    clause.eq_ignore_ascii_case(HELD)
        && !terms
            .clauses()
            .any(|own| own.item.id.eq_ignore_ascii_case(HELD))
}

/// One page, and how many there are in all.
pub fn page(
    cx: &Context<'_>,
    query: &StatementQuery<'_>,
    clause: &str,
) -> Outcome<(Vec<ChargedTrip>, usize)> {
    let terms = query.terms;
    let mut chosen: Vec<usize> = terms
        .clauses()
        .filter(|own| own.item.id.eq_ignore_ascii_case(clause))
        .map(|own| own.number)
        .collect();
    let is_held = is_for_held(terms, clause);
    if is_held || chosen.is_empty() && clause.eq_ignore_ascii_case(EVERY_CLAUSE) {
        chosen = terms.clauses().map(|own| own.number).collect();
    }
    if chosen.is_empty() {
        let candidates = terms
            .clauses()
            .map(|own| (&own.item.id, own.item.subject.name()));
        let refusal = Refusal::new(
            format!("The contract has no clause {}.", quoted(clause)),
            "Ask for one of the candidates, or for all, or for held.",
        );
        return Err(refusal.with_candidates(candidates).into());
    }
    let [limit, offset] = cx.page.parameters();
    let parameters = [
        (":clauses", json_list(chosen)),
        (":held", is_held.into()),
        limit,
        offset,
    ];
    let mut total = 0;
    let trips = query.rows(
        cx,
        (sql!("contract/behind.sql"), Detail::EachTrip),
        &parameters,
        |row| {
            total = row.get("total")?;
            let offset_min = row.get("utc_offset_min")?;
            let time = |column| {
                row.get::<_, Option<i64>>(column)
                    .map(|unix_s| Some(iso_time(unix_s?, offset_min)))
            };
            let due_out = row
                .get::<_, Option<i64>>("local_minute")?
                .map(|minute| format!("{:02}:{:02}", minute / 60, minute % 60));
            let is_charge = !matches!(
                named(row, "kind", ClauseKind::from_name)?,
                ClauseKind::Target | ClauseKind::Rate
            );
            let amount = terms.first().currency.decimal(row.get("amount_minor")?);
            let delay_s: Option<i64> = row.get("delay_s")?;
            Ok(ChargedTrip {
                service_date: row
                    .get::<_, Option<String>>("service_date")?
                    .unwrap_or_default(),
                scheduled: time("scheduled_unix")?.or(due_out),
                actual: time("actual_unix")?,
                delay_s,
                delay_min: delay_s.map(minutes),
                amount: is_charge.then_some(amount),
                ..row::read(row)?
            })
        },
    )?;
    Ok((trips, total))
}
