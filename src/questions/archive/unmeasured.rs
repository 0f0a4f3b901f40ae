//! Trips that the positions show ran, and that the export leaves out of every figure.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::clock::day_of;
use crate::model::day::Day;
use crate::model::rounding::minutes;
use crate::model::words::{agree, clip, count, number};
use crate::questions::scope::rows::Scope;
use crate::questions::timetable::shared::service_days;
use crate::store::row;
use crate::store::sql;

#[derive(Clone, Copy, Default, Serialize, JsonSchema, Deserialize)]
pub struct Totals {
    /// Seen to reach their last stop, but not measured in the export.
    pub unmeasured_count: u64,
    /// Of those, the ones that are late by the positions.
    unmeasured_late_count: u64,
    /// Of those unmeasured, the ones with no row in the export.
    absent_count: u64,
}

/// Its ids and date are the timetable's.
#[derive(Serialize, JsonSchema)]
pub struct Trip {
    trip_id: String,
    service_date: Option<Day>,
    route_id: String,
    /// `absent`, or the status of its row.
    in_export: String,
    row_id: Option<i64>,
    witness_vehicle: Option<String>,
    arrival: String,
    delay_min: f64,
    uncertainty_s: u32,
    is_late_by_positions: bool,
}

/// `None` where the scope is narrowed by what only a row of the export could show.
pub fn find(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Option<(Totals, Vec<Trip>)>> {
    if scope.is_filtered() {
        return Ok(None);
    }
    let clock = cx.meta.feed_clock();
    let parameters = [
        service_days::routes(cx, scope.route)?,
        service_days::days(cx, scope.covered),
    ];
    let mut totals = Totals::default();
    let trips = cx.rows(sql!("archive/unmeasured.sql"), &parameters, |row| {
        totals = row::read(row)?;
        Ok(Trip {
            trip_id: clip(row.get_ref("trip_id")?.as_str()?),
            service_date: day_of(row.get("date")?),
            route_id: clip(row.get_ref("route_id")?.as_str()?),
            in_export: row.get("in_export")?,
            row_id: row.get("row_id")?,
            witness_vehicle: row.get_ref("vehicle")?.as_str_or_null()?.map(clip),
            arrival: clock.iso(row.get("arrival_unix")?),
            delay_min: minutes(row.get::<_, i64>("delay_s")?),
            uncertainty_s: row.get("arrival_uncertainty_s")?,
            is_late_by_positions: row.get("is_late")?,
        })
    })?;
    Ok(Some((totals, trips)))
}

impl Totals {
    /// Sentences with a space before them, or nothing.
    pub fn in_words(self) -> String {
        if self.unmeasured_count == 0 {
            return String::new();
        }
        format!(
            " They also show {} that the export does not measure: {} {} late, and {} {} no row in it at all.",
            count(self.unmeasured_count, "trip"),
            number(self.unmeasured_late_count),
            agree(self.unmeasured_late_count, "was", "were"),
            number(self.absent_count),
            agree(self.absent_count, "has", "have"),
        )
    }
}
