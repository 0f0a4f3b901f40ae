//! A run at one of its stops.

use schemars::JsonSchema;
use serde::Serialize;

use super::routes::spoken_name;
use super::stops::{StopName, own_clock};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::clock::Clock;
use crate::model::day::Day;
use crate::model::mode::Mode;
use crate::model::rounding::minutes;
use crate::model::words::quoted;
use crate::store::sql;

/// The vehicle that a rider looks for.
#[derive(Serialize, JsonSchema)]
pub struct Service {
    pub trip_id: String,
    pub route_id: String,
    route_name: Option<String>,
    /// The destination on its sign; else its last stop.
    headsign: Option<String>,
    /// The timetable's day, which is the day before for a trip past 24:00.
    service_date: Day,
    /// Set where only the gap between vehicles is promised, and the times are nominal.
    headway_min: Option<f64>,
}

impl Service {
    pub fn line_name(&self) -> &str {
        self.route_name.as_deref().unwrap_or(&self.route_id)
    }

    /// `line S9 to "Spandau"`.
    pub fn spoken(&self) -> String {
        let headsign = self
            .headsign
            .as_deref()
            .map(|headsign| format!(" to {}", quoted(headsign)));
        format!(
            "line {}{}",
            spoken_name(self.line_name()),
            headsign.unwrap_or_default()
        )
    }
}

pub struct Call {
    pub service: Service,
    pub stop: StopName,
    pub platform_code: Option<String>,
    pub arrival_s: i64,
    pub departure_s: i64,
    pub approximate: bool,
    pub pickup: Option<&'static str>,
    pub drop_off: Option<&'static str>,
    pub mode: Option<Mode>,
    /// The stop's own, where it is not the agency's.
    pub own_clock: Option<Clock>,
}

impl Call {
    pub fn read(cx: &Context<'_>, day: Day, run_no: u32, position: u32) -> Result<Self> {
        let arrangement = |kind: Option<u8>| match kind {
            Some(2) => Some("phone the agency"),
            Some(3) => Some("arrange with the driver"),
            _ => None,
        };
        let place = [(":run_no", run_no.into()), (":position", position.into())];
        cx.row(sql!("timetable/call.sql"), &place, |row| {
            Ok(Self {
                service: Service {
                    trip_id: row.get("trip_id")?,
                    route_id: row.get("route_id")?,
                    route_name: row.get("route_name")?,
                    headsign: row
                        .get::<_, Option<String>>("headsign")?
                        .or(row.get("last_stop_name")?),
                    service_date: day,
                    headway_min: row.get::<_, Option<i64>>("headway_s")?.map(minutes),
                },
                stop: StopName::read(row, 4)?,
                platform_code: row.get("platform_code")?,
                arrival_s: row.get("arrival_s")?,
                departure_s: row.get("departure_s")?,
                approximate: row.get("approximate")?,
                pickup: arrangement(row.get("pickup_type")?),
                drop_off: arrangement(row.get("drop_off_type")?),
                mode: row.get::<_, Option<u16>>("route_type")?.and_then(Mode::of),
                own_clock: own_clock(cx, row.get::<_, Option<String>>("zone")?.as_deref()),
            })
        })
    }

    /// What must be said of its times.
    pub fn caveats(&self) -> impl Iterator<Item = &'static str> {
        [
            (
                true,
                "These are timetabled times, not live or observed ones.",
            ),
            (
                self.approximate,
                "Times marked approximate are the feed's estimates, or interpolated between its \
                 timepoints.",
            ),
            (
                self.service.headway_min.is_some(),
                "Where headway_min is set, the feed promises only the gap between vehicles; the \
                 times are nominal.",
            ),
        ]
        .into_iter()
        .filter_map(|(holds, caveat)| holds.then_some(caveat))
    }
}
