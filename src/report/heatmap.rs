//! Lays each route's late share out over time.

use std::collections::BTreeMap;

use chrono::Datelike;
use serde_json::{Value, json};

use super::filters::day_and_month;
use super::inquiry::{Inquiry, items};
use super::scale::along;
use crate::error::Result;
use crate::model::day::{DateRange, WEEKDAYS};
use crate::questions::trips::break_down;

/// Two months of days, or a year of weeks. Narrower cells cannot be told apart on paper.
const MAX_COLUMNS: usize = 62;
/// The most that have room for their counts, and for a heading each, on a phone.
const MAX_LABELLED_COLUMNS: usize = 7;
const HEADINGS_OTHERWISE: usize = 5;
/// The late shares at which a cell turns a shade darker.
const SHADES_FROM_PCT: [f64; 3] = [10.0, 25.0, 50.0];

pub struct Heatmap {
    by: &'static str,
    /// The network's breakdown. Its groups are the columns, so a stray date adds one and not a decade of them.
    pub network: Value,
    /// Keys sort in order of time.
    columns: BTreeMap<String, usize>,
}

impl Heatmap {
    /// By day where the days fit, else by week, else by month.
    pub fn of(inquiry: Inquiry<'_>) -> Result<Self> {
        let mut heatmap = Self::by(inquiry, "day")?;
        for coarser in ["week", "month"] {
            if heatmap.columns.len() > MAX_COLUMNS {
                heatmap = Self::by(inquiry, coarser)?;
            }
        }
        Ok(heatmap)
    }

    fn by(inquiry: Inquiry<'_>, by: &'static str) -> Result<Self> {
        let network = inquiry.whole(&break_down::TOOL, json!({ "by": by }), &["groups"])?;
        let keys = items(&network["groups"])
            .iter()
            .filter_map(|group| group["key"].as_str());
        let columns = keys.map(String::from).zip(0..).collect();
        Ok(Self {
            by,
            network,
            columns,
        })
    }

    pub fn strip(&self, inquiry: Inquiry<'_>, route_id: &Value) -> Result<Value> {
        let arguments = json!({ "by": self.by, "route_id": route_id });
        Ok(self.cells(&inquiry.whole(&break_down::TOOL, arguments, &["groups"])?))
    }

    /// What all the strips share.
    pub fn frame(&self) -> Value {
        let is_labelled = self.columns.len() <= MAX_LABELLED_COLUMNS;
        let step = if is_labelled {
            1
        } else {
            self.columns.len().div_ceil(HEADINGS_OTHERWISE)
        };
        let headed = self.columns.iter().step_by(step);
        // A heading starts at its column and needs the room of several.
        let with_room = headed
            .filter(|(_, place)| is_labelled || **place + step.div_ceil(2) < self.columns.len());
        let headings = with_room.map(|(key, &place)| {
            let at = place as f64 + if is_labelled { 0.5 } else { 0.0 };
            json!({ "x": self.x(at), "text": heading(key, self.by, is_labelled) })
        });
        json!({
            "by": self.by,
            "is_labelled": is_labelled,
            "cell_width": self.x(1.0),
            "headings": headings.collect::<Vec<_>>(),
            "shades_from_pct": SHADES_FROM_PCT,
            "network": self.cells(&self.network),
        })
    }

    fn cells(&self, breakdown: &Value) -> Value {
        let cell = |group: &Value| {
            let place = *self.columns.get(group["key"].as_str()?)? as f64;
            Some(json!({
                "x": self.x(place),
                "middle": self.x(place + 0.5),
                "shade": shade(group),
                "key": group["key"],
                "late_count": group["late_count"],
                "trip_count": group["trip_count"],
            }))
        };
        items(&breakdown["groups"])
            .iter()
            .filter_map(cell)
            .collect()
    }

    fn x(&self, place: f64) -> f64 {
        along(place, 0.0, self.columns.len() as f64)
    }
}

/// 0 where nothing was late; `None` where nothing was measured.
fn shade(group: &Value) -> Option<usize> {
    let late_pct = group["late_pct"].as_f64()?;
    Some(
        usize::from(group["late_count"] != 0)
            + SHADES_FROM_PCT.partition_point(|&from| from <= late_pct),
    )
}

/// "Mon 15" or "15 Jun" for a day; a week goes by its Monday.
fn heading(key: &str, by: &str, is_labelled: bool) -> String {
    let Some(DateRange { from, .. }) = DateRange::parse(key, None) else {
        return key.to_owned();
    };
    match by {
        "day" if is_labelled => format!("{:.3} {}", WEEKDAYS[from.weekday()], from.date().day()),
        "month" => key.to_owned(),
        _ => day_and_month(from),
    }
}
