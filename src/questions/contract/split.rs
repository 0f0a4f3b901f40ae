//! One party's amounts by route or by bus.

use schemars::JsonSchema;
use serde::Serialize;

use super::query::StatementQuery;
use super::steps::Detail;
use crate::answer::context::Context;
use crate::error::Result;
use crate::store::sql;

/// Caps, assured units, bus-days and a target's steps are of the whole statement, and are not split.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Share {
    /// Null for trips that name none.
    pub key: Option<String>,
    pub trip_count: u64,
    /// At the rates for each km and trip.
    pub earned: Option<String>,
    /// Under charges on trips.
    pub charged: String,
    pub charged_after_exceptions: String,
    /// Once for each target that a trip or a visit counts against.
    pub against_target_count: u64,
}

/// The most charged first.
pub fn by(cx: &Context<'_>, query: &StatementQuery<'_>, key: &str) -> Result<Vec<Share>> {
    let amount = |minor| query.terms.first().currency.decimal(minor);
    let last = (sql!("contract/split.sql"), Detail::EachTrip);
    query.rows(cx, last, &[(":by", key.to_owned().into())], |row| {
        Ok(Share {
            key: row.get("key")?,
            trip_count: row.get("trip_count")?,
            earned: row.get::<_, Option<i64>>("earned_minor")?.map(amount),
            charged: amount(row.get("charged_minor")?),
            charged_after_exceptions: amount(row.get("unexcused_minor")?),
            against_target_count: row.get("against_target_count")?,
        })
    })
}
