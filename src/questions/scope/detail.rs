//! One row in full, as lists show it.

use schemars::JsonSchema;
use serde::Serialize;

use super::disclose::exception_ids;
use crate::answer::ask::Ask;
use crate::error::Result;
use crate::model::flag::Code;
use crate::model::rounding::minutes;
use crate::model::trip::{Status, iso_time};
use crate::model::words::quoted;
use crate::model::zone::zone_offset_min;
use crate::store::sql;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Detail {
    pub row_id: i64,
    pub trip_id: Option<String>,
    pub service_date: Option<String>,
    pub route_id: Option<String>,
    pub status: Status,
    pub vehicle_plate: Option<String>,
    pub device_id: Option<String>,
    /// ISO 8601 in the row's local time; null where empty or unreadable.
    scheduled_departure: Option<String>,
    actual_departure: Option<String>,
    scheduled_arrival: Option<String>,
    actual_arrival: Option<String>,
    /// Counts only where the status is clean.
    pub arrival_delay_s: Option<i64>,
    pub arrival_delay_min: Option<f64>,
    pub departure_delay_min: Option<f64>,
    /// Null unless the row is clean.
    is_late: Option<bool>,
    booked_seats: Option<u32>,
    capacity: Option<u32>,
    /// Codes, of warnings too.
    pub flags: Vec<String>,
    /// Each flag's column, text as written, and rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// True where --odd-offset changed how the row was judged.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    repaired: bool,
    /// For a duplicate or a superseded row, the row that stands in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_row_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_trip_id: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exception_ids: Vec<u32>,
    pub source: String,
    pub source_line: u32,
}

pub fn detail(ask: &Ask<'_>, row_id: i64) -> Result<Detail> {
    let (mut detail, exception_set) = ask.row(sql!("read/trip.sql"), [row_id], |row| {
        let status = Status::from_name(row.get_ref(3)?.as_str()?).unwrap_or(Status::Flagged);
        let (offset_min, delay_s): (Option<i16>, Option<i64>) = (row.get(10)?, row.get(11)?);
        let time = |column| {
            row.get::<_, Option<u32>>(column)
                .map(|time| time.map(|time| local_time(ask, time.into(), offset_min)))
        };
        let detail = Detail {
            row_id,
            trip_id: row.get(0)?,
            service_date: row.get(1)?,
            route_id: row.get(2)?,
            status,
            vehicle_plate: row.get(4)?,
            device_id: row.get(5)?,
            scheduled_departure: time(6)?,
            actual_departure: time(7)?,
            scheduled_arrival: time(8)?,
            actual_arrival: time(9)?,
            arrival_delay_s: delay_s,
            arrival_delay_min: delay_s.map(minutes),
            departure_delay_min: row.get::<_, Option<i64>>(12)?.map(minutes),
            is_late: delay_s
                .filter(|_| status == Status::Clean)
                .map(|delay_s| delay_s >= ask.policy.late_from_s().into()),
            booked_seats: row.get(13)?,
            capacity: row.get(14)?,
            flags: Vec::new(),
            reason: None,
            repaired: row.get(17)?,
            kept_row_id: row.get(19)?,
            kept_trip_id: None,
            exception_ids: Vec::new(),
            source: row.get(15)?,
            source_line: row.get(16)?,
        };
        Ok((detail, row.get::<_, Option<i32>>(18)?))
    })?;
    if let Some(kept) = detail.kept_row_id {
        detail.kept_trip_id = ask.row(sql!("read/trip.sql"), [kept], |row| row.get(0))?;
    }
    if let Some(set) = exception_set {
        detail.exception_ids = exception_ids(ask, set)?;
    }
    add_flags(ask, &mut detail)?;
    Ok(detail)
}

/// In the sealed zone where there is one, because the offset can change during a trip.
fn local_time(ask: &Ask<'_>, unix_s: i64, row_offset_min: Option<i16>) -> String {
    let in_zone = ask
        .policy
        .rows
        .timezone
        .and_then(|zone| zone_offset_min(zone, unix_s));
    iso_time(unix_s, in_zone.or(row_offset_min).map(Into::into))
}

/// The rules come from the file, so that an old file explains itself in its own terms.
fn add_flags(ask: &Ask<'_>, detail: &mut Detail) -> Result<()> {
    type Flag = (String, String, Option<String>, String, Option<String>);
    let flags: Vec<Flag> = ask.rows(sql!("read/flags.sql"), [detail.row_id], |row| {
        row.try_into()
    })?;
    let mut reasons = Vec::new();
    for (code, _, column, text, rule) in flags {
        let column = column.unwrap_or("The row".into());
        reasons.push(if text.is_empty() {
            format!("{column} is empty.")
        } else {
            format!("{column} reads {}.", quoted(&text))
        });
        if !detail.flags.contains(&code) {
            let is_self_evident = text.is_empty() && code != Code::MissingTimestamp.name();
            reasons.extend(rule.filter(|_| !is_self_evident));
            detail.flags.push(code);
        }
    }
    detail.reason = (!reasons.is_empty()).then(|| reasons.join(" "));
    Ok(())
}
