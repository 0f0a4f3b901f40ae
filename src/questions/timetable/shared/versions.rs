//! The version of the timetable that an answer is by: the one in force on its date, or with no date the latest.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::{DateRange, Day};
use crate::model::words::{list, quoted};
use crate::store::sql;
use crate::store::statement::Parameter;
use crate::store::versions::Version;

#[derive(Serialize, JsonSchema)]
pub struct InForce {
    source: String,
    feed_version: Option<String>,
    first_date: Day,
    /// Null for the latest.
    last_date: Option<Day>,
    trip_count: u32,
}

impl InForce {
    pub fn of(cx: &Context<'_>, version: &Version) -> Self {
        let mut sources = cx.data.sources.iter();
        let source = sources.find(|source| source.id == version.source_id);
        Self {
            source: source.map(|source| source.name.clone()).unwrap_or_default(),
            feed_version: version.feed_version.clone(),
            first_date: version.first_date,
            last_date: version.last_date,
            trip_count: version.trips.clone().count() as u32,
        }
    }

    pub fn in_words(&self) -> String {
        let name = self.feed_version.as_ref();
        let name = name.map(|name| format!("version {}, ", quoted(name)));
        let until = self.last_date.map(|last| format!(" to {last}"));
        format!(
            "{} ({}from {}{})",
            quoted(&self.source),
            name.unwrap_or_default(),
            self.first_date,
            until.unwrap_or_default()
        )
    }
}

/// Names those in force on `dates`, where there are several.
pub fn named(cx: &Context<'_>, dates: Option<DateRange>) -> Option<String> {
    let versions = &cx.data.versions;
    let first = versions.number_on(dates.map(|dates| dates.from));
    let last = versions.number_on(dates.map(|dates| dates.to));
    let in_force = versions.all().get(first - 1..last)?.iter();
    let names = list(
        in_force.map(|version| InForce::of(cx, version).in_words()),
        4,
    );
    Some(match dates {
        Some(_) => format!("This is by the timetable in force: {names}."),
        None => format!("This is by the latest timetable: {names}."),
    })
}

/// By which the SQL keeps to one version's services.
pub fn services(cx: &Context<'_>, day: Option<Day>) -> [Parameter; 2] {
    let versions = &cx.data.versions;
    let (first, last) = versions.services(versions.number_on(day)).into_inner();
    [
        (":first_service_no", first.into()),
        (":last_service_no", last.into()),
    ]
}

/// The number of each transfer rule's version.
pub struct TransferVersions(Vec<u32>);

impl TransferVersions {
    pub fn of(cx: &Context<'_>) -> Result<Arc<Self>> {
        cx.data.memo.get(|| {
            Ok(Self(match cx.data.versions.all() {
                [] => Vec::new(),
                _ => cx.look_up(sql!("timetable/transfer_versions.sql"), [], |row| {
                    row.get(0)
                })?,
            }))
        })
    }

    pub fn number(&self, transfer_no: usize) -> usize {
        let number = self.0.get(transfer_no.wrapping_sub(1));
        number.map_or(1, |&number| number as usize)
    }
}
