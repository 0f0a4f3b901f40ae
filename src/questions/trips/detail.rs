//! Rows in full, as lists show them.

use ecow::EcoString;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::answer::context::Context;
use crate::answer::page::Page;
use crate::error::Result;
use crate::model::flag::Code;
use crate::model::trip::{Status, iso_time};
use crate::model::words::quoted;
use crate::model::zone::{Zone, zone_offset_min};
use crate::questions::figures::tally::part;
use crate::questions::scope::rows::Scope;
use crate::store::row::Row;
use crate::store::sql;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Detail {
    pub row_id: i64,
    #[schemars(with = "Option<String>")]
    pub trip_id: Option<EcoString>,
    #[schemars(with = "Option<String>")]
    pub service_date: Option<EcoString>,
    #[schemars(with = "Option<String>")]
    pub route_id: Option<EcoString>,
    pub status: Status,
    #[schemars(with = "Option<String>")]
    pub vehicle_plate: Option<EcoString>,
    #[schemars(with = "Option<String>")]
    pub device_id: Option<EcoString>,
    /// ISO 8601 in the row's local time; null where empty or unreadable.
    #[schemars(with = "Option<String>")]
    pub scheduled_departure: Option<Moment>,
    #[schemars(with = "Option<String>")]
    pub actual_departure: Option<Moment>,
    #[schemars(with = "Option<String>")]
    pub scheduled_arrival: Option<Moment>,
    #[schemars(with = "Option<String>")]
    pub actual_arrival: Option<Moment>,
    /// Counts only where the status is clean.
    pub arrival_delay_s: Option<i64>,
    pub arrival_delay_min: Option<f64>,
    pub departure_delay_min: Option<f64>,
    /// Null unless the row is clean.
    pub is_late: Option<bool>,
    pub booked_seats: Option<u32>,
    pub capacity: Option<u32>,
    /// Codes, of warnings too.
    pub flags: Vec<String>,
    /// Each flag's column, text as written, and rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// True where --odd-offset changed how the row was judged.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repaired: bool,
    /// For a duplicate or a superseded row, the row that stands in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_row_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_trip_id: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exception_ids: Vec<u32>,
    #[schemars(with = "String")]
    pub source: EcoString,
    pub source_line: u32,
    /// Its kept columns, each as name=value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub kept_values: Vec<KeptValue>,
    #[serde(skip)]
    pub kept: Option<Kept>,
}

#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub unix_s: i64,
    /// `None` for a wall-clock time.
    pub offset_min: Option<i32>,
}

impl Serialize for Moment {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&iso_time(self.unix_s, self.offset_min))
    }
}

#[derive(Debug, Clone)]
pub struct KeptValue {
    name: EcoString,
    value: EcoString,
}

impl std::fmt::Display for KeptValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

impl Serialize for KeptValue {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The row that stands in the place of a duplicate or a superseded one.
#[derive(Debug, Clone, Deserialize)]
pub struct Kept {
    pub row_id: i64,
    pub trip_id: Option<String>,
    pub delay_s: Option<i64>,
    pub source: String,
    pub source_line: u32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Flag {
    number: u32,
    code: String,
    column: Option<String>,
    text: String,
    rule: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Order {
    AsSealed,
    WorstFirst,
}

/// The call's page of a list of `total` rows, cut at the last so that SQLite looks no further.
pub fn page_within(cx: &Context<'_>, total: u64) -> Page {
    let left = (total as usize).saturating_sub(cx.page.offset);
    Page {
        limit: cx.page.limit.min(left),
        ..cx.page
    }
}

/// One page of `scope`'s rows, which stands at `path` in the answer.
pub fn rows<T>(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    order: Order,
    page: Page,
    path: &str,
    mut take: impl FnMut(Detail) -> T,
) -> Result<Vec<T>> {
    let order = match order {
        Order::AsSealed => "row_id",
        Order::WorstFirst => "CASE WHEN status = 'clean' THEN arrival_delay_s END DESC, row_id",
    };
    let [kept_values, kept_joins] = kept_values(cx);
    let statement = scope
        .statement(sql!("trips/list.sql"), &[], &[])
        .fill("order", order)
        .fill("kept_values", &kept_values)
        .fill("kept_joins", &kept_joins);
    let parameters = [page.parameters().as_slice(), &[part(path)]].concat();
    let kept_names = Vec::from_iter(
        cx.data
            .kept
            .iter()
            .map(|column| column.name.as_str().into()),
    );
    cx.rows(statement, &scope.parameters(cx, &parameters), |row| {
        Detail::read(row, cx.policy.rows.timezone, &kept_names).map(&mut take)
    })
}

/// One more column for each kept one, with its value or null, and the joins that they need. The view `trip_values`
/// would take five times as long.
fn kept_values(cx: &Context<'_>) -> [String; 2] {
    let (mut columns, mut joins) = (String::new(), String::new());
    if !cx.data.kept.is_empty() {
        joins += "LEFT JOIN kept_trips USING (row_id)";
    }
    for column in &cx.data.kept {
        let slot = column.slot();
        joins += &format!("\nLEFT JOIN kept_values AS of_{slot} ON of_{slot}.value_no = {slot}");
        columns += &format!(", of_{slot}.value AS {slot}");
    }
    [columns, joins]
}

fn from_json<T: DeserializeOwned + Default>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let json = row.get_ref(column)?.as_str_or_null()?;
    json.map_or(Ok(T::default()), serde_json::from_str)
        .map_err(|_| rusqlite::Error::InvalidColumnIndex(column))
}

impl Detail {
    pub fn moments(&self) -> [Option<Moment>; 4] {
        [
            self.scheduled_departure,
            self.actual_departure,
            self.scheduled_arrival,
            self.actual_arrival,
        ]
    }

    pub fn kept_value(&self, name: &str) -> Option<&str> {
        let own = self.kept_values.iter().find(|own| own.name == name)?;
        Some(&own.value)
    }

    /// By the columns' places, as a list may have millions of rows.
    fn read(row: &Row<'_>, zone: Option<Zone>, kept_names: &[EcoString]) -> rusqlite::Result<Self> {
        let text = |column: usize| -> rusqlite::Result<_> {
            Ok(row.get_ref(column)?.as_str_or_null()?.map(EcoString::from))
        };
        let offset_min: Option<i16> = row.get(12)?;
        // In the sealed zone where there is one, because the offset can change during a trip.
        let local = |unix_s: i64| {
            let in_zone = zone.and_then(|zone| zone_offset_min(zone, unix_s));
            Moment {
                unix_s,
                offset_min: in_zone.or(offset_min).map(Into::into),
            }
        };
        let moment = |column: usize| {
            row.get::<_, Option<i64>>(column)
                .map(|time| time.map(local))
        };
        let (flags, reason) = explain(from_json(row, 22)?);
        let mut exception_ids: Vec<u32> = from_json(row, 23)?;
        exception_ids.sort_unstable();
        let kept: Option<Kept> = from_json(row, 24)?;
        let mut kept_values = Vec::with_capacity(kept_names.len());
        for (column, name) in (25..).zip(kept_names) {
            kept_values.extend(text(column)?.map(|value| KeptValue {
                name: name.clone(),
                value,
            }));
        }
        Ok(Self {
            row_id: row.get(1)?,
            trip_id: text(2)?,
            service_date: text(3)?,
            route_id: text(4)?,
            status: Status::from_name(row.get_ref(5)?.as_str()?).unwrap_or(Status::Flagged),
            vehicle_plate: text(6)?,
            device_id: text(7)?,
            scheduled_departure: moment(8)?,
            actual_departure: moment(9)?,
            scheduled_arrival: moment(10)?,
            actual_arrival: moment(11)?,
            arrival_delay_s: row.get(13)?,
            arrival_delay_min: row.get(14)?,
            departure_delay_min: row.get(15)?,
            is_late: row.get(16)?,
            booked_seats: row.get(17)?,
            capacity: row.get(18)?,
            flags,
            reason,
            repaired: row.get(19)?,
            kept_row_id: kept.as_ref().map(|kept| kept.row_id),
            kept_trip_id: kept.as_ref().and_then(|kept| kept.trip_id.clone()),
            exception_ids,
            source: text(20)?.unwrap_or_default(),
            source_line: row.get(21)?,
            kept_values,
            kept,
        })
    }
}

/// A row's codes, and its reason in words.
fn explain(mut flags: Vec<Flag>) -> (Vec<String>, Option<String>) {
    flags.sort_unstable();
    let mut codes = Vec::new();
    let mut reasons = Vec::new();
    for Flag {
        code,
        column,
        text,
        rule,
        ..
    } in flags
    {
        let is_self_evident =
            column.is_some() && text.is_empty() && code != Code::MissingTimestamp.name();
        reasons.extend(match (column.as_deref(), text.as_str()) {
            (None, "") => None,
            (Some(column), "") => Some(format!("{column} is empty.")),
            (column, text) => Some(format!(
                "{} reads {}.",
                column.unwrap_or("The row"),
                quoted(text)
            )),
        });
        if !codes.contains(&code) {
            reasons.extend(rule.filter(|_| !is_self_evident));
            codes.push(code);
        }
    }
    (codes, (!reasons.is_empty()).then(|| reasons.join(" ")))
}
