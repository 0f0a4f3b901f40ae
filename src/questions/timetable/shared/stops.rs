//! Stops and stations.

use std::ops::RangeInclusive;

use rusqlite::Row;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::clock::Clock;
use crate::model::geo::Point;
use crate::model::words::{clip, inert, quoted};
use crate::model::zone::zone_named;
use crate::store::sql;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct StopName {
    pub stop_id: String,
    pub stop_name: Option<String>,
}

impl StopName {
    /// From two columns, the first of them `column`.
    pub fn read(row: &Row<'_>, column: usize) -> rusqlite::Result<Self> {
        Ok(Self {
            stop_id: row.get(column)?,
            stop_name: row.get(column + 1)?,
        })
    }

    /// For a sentence. A name is free text from the feed, so it stands in quotes.
    pub fn spoken(&self) -> String {
        let id = inert(&clip(&self.stop_id));
        self.stop_name.as_ref().map_or_else(
            || format!("stop {id}"),
            |name| format!("{} ({id})", quoted(name)),
        )
    }
}

#[derive(Debug, Clone)]
pub struct Stop {
    pub stop_no: u32,
    pub name: StopName,
    pub code: Option<String>,
    pub point: Option<Point>,
    pub zone_id: Option<String>,
    pub location_type: u8,
    pub parent_no: Option<u32>,
    pub wheelchair_boarding: Option<u8>,
    pub timezone: Option<String>,
    /// The numbers of the transfer rules that start here.
    pub transfers: Option<RangeInclusive<u32>>,
}

impl Stop {
    pub fn numbered(cx: &Context<'_>, stop_no: u32) -> Result<Self> {
        cx.look_up_one(sql!("timetable/stop.sql"), [stop_no], |row| {
            Ok(Self {
                stop_no,
                name: StopName::read(row, 0)?,
                code: row.get(2)?,
                point: Point::new(row.get(4)?, row.get(5)?),
                zone_id: row.get(6)?,
                location_type: row.get(7)?,
                parent_no: row.get(8)?,
                wheelchair_boarding: row.get(9)?,
                timezone: row.get(10)?,
                transfers: row
                    .get::<_, Option<u32>>(11)?
                    .zip(row.get(12)?)
                    .map(|(first, last)| first..=last),
            })
        })
    }

    pub fn is_station(&self) -> bool {
        self.location_type == 1
    }

    /// The stops inside it.
    pub fn platforms(&self, cx: &Context<'_>) -> Result<Vec<(u32, StopName)>> {
        if !self.is_station() {
            return Ok(Vec::new());
        }
        cx.look_up(sql!("timetable/platforms.sql"), [self.stop_no], |row| {
            Ok((row.get(0)?, StopName::read(row, 1)?))
        })
    }

    /// Where vehicles call for it: its platforms, or itself.
    pub fn calling_points(&self, cx: &Context<'_>) -> Result<Vec<u32>> {
        let platforms = self.platforms(cx)?.into_iter().map(|(stop_no, _)| stop_no);
        Ok(platforms
            .chain((!self.is_station()).then_some(self.stop_no))
            .collect())
    }
}

/// A stop's own clock, where `zone` is not the agency's.
pub fn own_clock(cx: &Context<'_>, zone: Option<&str>) -> Option<Clock> {
    let zone = zone.filter(|&zone| Some(zone) != cx.meta.text("feed_timezone"))?;
    zone_named(zone).map(Clock)
}
