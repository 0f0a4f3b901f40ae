//! Visits in full, for one trip's stops or a day's chart.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::line::Place;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::trip::iso_time;
use crate::model::visit::VisitStatus;
use crate::model::zone::zone_offset_min;
use crate::questions::scope::rows::Scope;
use crate::store::row;
use crate::store::sql;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Visit {
    /// Its trip.
    pub row_id: i64,
    stop_order: u32,
    stop_id: Option<String>,
    stop_name: Option<String>,
    status: VisitStatus,
    /// The departure; the arrival at the last stop.
    #[serde(skip_deserializing)]
    scheduled: Option<String>,
    #[serde(skip_deserializing)]
    actual: Option<String>,
    /// Null unless it is clean.
    pub delay_s: Option<i64>,
    fault: Option<String>,
    /// How its actual time was got.
    basis: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uncertainty_s: Option<u32>,
    is_timepoint: Option<bool>,
    /// Null for a stop that only the timetable has.
    source_line: Option<u32>,
    #[serde(skip)]
    pub place: Place,
    /// Seconds since 1970 by the local clock.
    #[serde(skip)]
    pub due_local_s: Option<i64>,
}

/// The first `limit`, by trip and in running order.
pub fn of(cx: &Context<'_>, scope: &Scope<'_>, limit: u32) -> Result<Vec<Visit>> {
    scope.rows(
        cx,
        sql!("stops/list.sql"),
        &[],
        &[(":limit", limit.into())],
        |row| {
            let of_trip: Option<i16> = row.get("utc_offset_min")?;
            let offset_min = |unix_s| {
                cx.policy
                    .rows
                    .timezone
                    .and_then(|zone| zone_offset_min(zone, unix_s))
                    .or(of_trip)
                    .map(i32::from)
            };
            let due: Option<i64> = row.get("due_unix")?;
            let [scheduled, actual] = [due, row.get("passed_unix")?]
                .map(|time| time.map(|unix_s| iso_time(unix_s, offset_min(unix_s))));
            let stop_id: Option<String> = row.get("stop_id")?;
            Ok(Visit {
                place: Place {
                    direction: row.get("direction")?,
                    stop_id: stop_id.clone().unwrap_or_default(),
                    call_no: row.get("call_no")?,
                },
                scheduled,
                actual,
                due_local_s: due
                    .map(|unix_s| unix_s + 60 * i64::from(offset_min(unix_s).unwrap_or(0))),
                ..row::read(row)?
            })
        },
    )
}
