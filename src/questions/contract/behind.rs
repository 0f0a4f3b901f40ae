//! The trips behind a statement's lines.

use schemars::JsonSchema;
use serde::Serialize;

use super::reckoning::Reckoning;
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::Remarks;
use crate::model::contract::clause::{Breach, ClauseKind};
use crate::model::rounding::minutes;
use crate::model::trip::iso_time;
use crate::model::words::quoted;
use crate::store::sql;
use crate::store::statement::{json_list, named};

/// In place of a clause's number.
pub const EVERY_CLAUSE: &str = "all";

/// A trip, a run absent from the export, or a day's buses not run.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Behind {
    pub period: String,
    pub clause: String,
    pub outcome: Breach,
    pub service_date: String,
    pub trip_id: Option<String>,
    pub route_id: Option<String>,
    /// For bus-days, the buses whose trips were all cancelled.
    pub vehicle_plate: Option<String>,
    /// The departure where the clause judges that, else the arrival. For an absent run, the time that it was due out.
    pub scheduled: Option<String>,
    pub actual: Option<String>,
    pub delay_s: Option<i64>,
    pub delay_min: Option<f64>,
    /// 1, a day's buses not run, or the trip's stop visits that count.
    pub count: u64,
    /// Before any cap. Null under a target, whose amount comes from a share of all trips.
    pub amount: Option<String>,
    /// A disclosed exception covers all of it.
    pub excepted: bool,
    pub row_id: Option<i64>,
    pub source: Option<String>,
    pub source_line: Option<u64>,
}

/// One page, declared as `trips`, and how many there are in all.
pub fn page(
    cx: &Context<'_>,
    reckoning: &Reckoning<'_>,
    clause: &str,
    remarks: &mut Remarks,
) -> Outcome<(Vec<Behind>, usize)> {
    let terms = reckoning.terms;
    let mut chosen: Vec<usize> = terms
        .clauses()
        .filter(|own| own.item.id.eq_ignore_ascii_case(clause))
        .map(|own| own.number)
        .collect();
    if chosen.is_empty() && clause.eq_ignore_ascii_case(EVERY_CLAUSE) {
        chosen = terms.clauses().map(|own| own.number).collect();
    }
    if chosen.is_empty() {
        let candidates = terms
            .clauses()
            .map(|own| (&own.item.id, own.item.subject.name()));
        let refusal = Refusal::new(
            format!("The contract has no clause {}.", quoted(clause)),
            "Ask for one of the candidates, or for all.",
        );
        return Err(refusal.with_candidates(candidates).into());
    }
    let [limit, offset] = cx.page.parameters();
    let parameters = reckoning.parameters(cx, &[(":clauses", json_list(chosen)), limit, offset]);
    let mut total = 0;
    let trips = cx.rows(
        reckoning.statement(cx, sql!("contract/behind.sql"))?,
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
            let is_charge = named(row, "kind", ClauseKind::from_name)? != ClauseKind::Target;
            let amount = terms.first().currency.decimal(row.get("amount_minor")?);
            let delay_s: Option<i64> = row.get("delay_s")?;
            Ok(Behind {
                period: row.get("period")?,
                clause: row.get("clause")?,
                outcome: named(row, "outcome", Breach::from_name)?,
                service_date: row.get("service_date")?,
                trip_id: row.get("trip_id")?,
                route_id: row.get("route_id")?,
                vehicle_plate: row.get("vehicle_plate")?,
                scheduled: time("scheduled_unix")?.or(due_out),
                actual: time("actual_unix")?,
                delay_s,
                delay_min: delay_s.map(minutes),
                count: row.get("count")?,
                amount: is_charge.then_some(amount),
                excepted: row.get("excepted")?,
                row_id: row.get("row_id")?,
                source: row.get("source")?,
                source_line: row.get("source_line")?,
            })
        },
    )?;
    remarks.is_page_of("trips", total);
    Ok((trips, total))
}
