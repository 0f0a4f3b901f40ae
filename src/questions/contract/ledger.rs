//! The ledger's lines behind the statements on a page.

use schemars::JsonSchema;
use serde::Serialize;

use super::figures::PartyStatement;
use super::query::StatementQuery;
use crate::answer::context::Context;
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::contract::dealings::EntryKind;
use crate::model::words::{agree, clip_to, count};
use crate::store::sql;
use crate::store::statement::{json_list, named};

/// Only so many fit in an answer. A party's own page has all of its.
const MOST_LISTED: usize = 30;

#[derive(Debug, Serialize, JsonSchema)]
pub struct LedgerLine {
    pub party: String,
    pub date: String,
    pub kind: EntryKind,
    pub amount: String,
    pub reason: String,
    pub approver: String,
}

pub fn lines(
    cx: &Context<'_>,
    query: &StatementQuery<'_>,
    shown: &[PartyStatement],
    remarks: &mut Remarks,
) -> Result<Vec<LedgerLine>> {
    if !query.has_ledger(cx) {
        return Ok(Vec::new());
    }
    let is_in_a_period = |day| {
        query
            .terms
            .periods()
            .any(|own| own.item.dates.contains(day))
    };
    let outside = cx
        .data
        .dealings
        .entry_dates
        .iter()
        .filter(|&&day| !is_in_a_period(day))
        .count() as u64;
    if outside > 0 {
        remarks.caveat(format!(
            "{} of the ledger {} dated in no period that this file has, and so in no statement. A line's date is any day of the \
             period that it is for.",
            count(outside, "line"),
            agree(outside, "is", "are")
        ));
    }
    let currency = &query.terms.first().currency;
    let parameters = [
        (
            ":parties",
            json_list(Vec::from_iter(shown.iter().map(|own| &own.party))),
        ),
        (":first_date", query.dates.from.to_string().into()),
        (":last_date", query.dates.to.to_string().into()),
    ];
    let mut lines = cx.rows(sql!("contract/entries.sql"), &parameters, |row| {
        let text = |column| row.get::<_, String>(column).map(|text| clip_to(&text, 200));
        Ok(LedgerLine {
            party: row.get("party")?,
            date: row.get("date")?,
            kind: named(row, "kind", EntryKind::from_name)?,
            amount: currency
                .decimal(row.get::<_, i64>("thousandths")? / currency.thousandths_in_minor()),
            reason: text("reason")?,
            approver: text("approver")?,
        })
    })?;
    if !cx.conditions.bulk && lines.len() > MOST_LISTED {
        remarks.caveat(format!(
            "ledger holds {MOST_LISTED} of {}. Ask about one party or period.",
            count(lines.len() as u64, "line")
        ));
        lines.truncate(MOST_LISTED);
    }
    Ok(lines)
}
