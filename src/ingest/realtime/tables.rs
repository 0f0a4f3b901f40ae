//! The tables that say what each archive held and showed.

use std::collections::BTreeMap;

use ecow::EcoString;
use foldhash::HashMap;
use rusqlite::types::Value;
use rusqlite::{Connection, params, params_from_iter};

use super::account::Account;
use super::schedule::Schedule;
use super::sighting::{Sighting, Timed};
use crate::error::Result;
use crate::model::archive::{Fate, Item};
use crate::model::capability::{ARCHIVE, DERIVED, WITNESS};
use crate::model::clock::{Clock, date_number, day_of};
use crate::store::meta::Meta;
use crate::store::source::{Source, SourceKind};
use crate::store::{insert, rows};

/// What is kept of an archive once it has been read.
pub struct Record {
    source: u16,
    fates: Vec<(Item, Fate, u64)>,
    spans: Vec<[u32; 2]>,
    trips: Vec<Ends>,
}

struct Ends {
    date: i64,
    trip_no: u32,
    start_s: i64,
    vehicle: EcoString,
    is_cancelled: bool,
    departure: Option<Timed>,
    arrival: Option<Timed>,
}

impl Record {
    pub(super) fn new(
        source: u16,
        account: &Account,
        sightings: &[Sighting],
        schedule: &Schedule<'_>,
    ) -> Self {
        let ends = |sighting: &Sighting| Ends {
            date: date_number(sighting.journey.day),
            trip_no: schedule.trip(sighting.journey).trip_no,
            start_s: sighting.journey.start_s,
            vehicle: sighting.vehicle.clone(),
            is_cancelled: sighting.is_cancelled,
            departure: sighting.departure(),
            arrival: sighting.arrival(),
        };
        Self {
            source,
            fates: account.fates().collect(),
            spans: account.spans(),
            trips: sightings.iter().map(ends).collect(),
        }
    }

    fn write(&self, file: &Connection) -> Result<()> {
        let source = self.source;
        insert(
            file,
            "archive_items",
            self.fates
                .iter()
                .map(|(item, fate, count)| (source, item.name(), fate.name(), count)),
        )?;
        insert(
            file,
            "archive_spans",
            self.spans.iter().map(|[from, to]| (from, to, source)),
        )?;
        let mut add = file.prepare("INSERT INTO archive_trips VALUES (NULL, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?)")?;
        for trip in &self.trips {
            let [out, end] = [trip.departure, trip.arrival].map(|time| {
                (
                    time.map(|time| time.at),
                    time.map(|time| time.evidence.basis().name()),
                    time.and_then(|time| time.evidence.uncertainty_s()),
                )
            });
            let vehicle = trip.vehicle.as_str();
            add.execute(params![
                source,
                trip.date,
                trip.trip_no,
                trip.start_s,
                vehicle,
                trip.is_cancelled,
                out.0,
                out.1,
                out.2,
                end.0,
                end.1,
                end.2
            ])?;
        }
        Ok(())
    }
}

/// An archive of `sources` that is not among `records` comes from the `earlier` file.
pub fn write(
    file: &mut Connection,
    sources: &[Source],
    records: &[Record],
    earlier: Option<&Connection>,
    meta: &mut Meta,
) -> Result<()> {
    let transaction = file.transaction()?;
    for source in sources
        .iter()
        .filter(|source| source.notes().archive.is_some())
    {
        match (
            records.iter().find(|record| record.source == source.id),
            earlier,
        ) {
            (Some(record), _) => record.write(&transaction)?,
            (None, Some(earlier)) => carry(earlier, source.id, &transaction)?,
            (None, None) => {}
        }
        meta.set_capability(ARCHIVE, true);
        meta.set_capability(
            if source.kind == SourceKind::Witness {
                WITNESS
            } else {
                DERIVED
            },
            true,
        );
    }
    if meta.capabilities().has(WITNESS) {
        link(
            &transaction,
            Clock(meta.feed_clock().0.as_of(meta.tzdb_version())),
        )?;
    }
    Ok(transaction.commit()?)
}

/// The archives before it come first again, so its rows keep their numbers.
fn carry(earlier: &Connection, source: u16, file: &Connection) -> Result<()> {
    for table in ["archive_items", "archive_spans", "archive_trips"] {
        let found = rows(
            earlier,
            &format!("SELECT * FROM {table} WHERE source_id = ?"),
            [source],
            |row| {
                (0..row.as_ref().column_count())
                    .map(|column| row.get(column))
                    .collect::<Result<Vec<Value>, _>>()
            },
        )?;
        insert(file, table, found.into_iter().map(params_from_iter))?;
    }
    Ok(())
}

/// Where only a headway is promised, a run is known by the start that the export gives it, and not by a nominal one.
fn link(file: &Connection, clock: Clock) -> Result<()> {
    let mut seen = HashMap::<(u32, i64, i64), i64>::default();
    let query = "SELECT trip_no, date, start_s, sighting_no FROM archive_trips ORDER BY arrival_unix IS NULL, sighting_no";
    for (trip_no, date, start_s, sighting_no) in rows(file, query, [], |row| row.try_into())? {
        seen.entry((trip_no, date, start_s)).or_insert(sighting_no);
    }
    let mut links = BTreeMap::<i64, i64>::new();
    let query = "SELECT row_id, trip_no, date, start_s, headway_s NOT NULL, scheduled_departure_unix
                 FROM gtfs_matches CROSS JOIN gtfs_runs USING (run_no) CROSS JOIN trips USING (row_id)";
    rows(file, query, [], |row| {
        let (row_id, trip_no, date, start_s, is_nominal, due_out): (_, _, _, _, bool, Option<i64>) =
            row.try_into()?;
        let start_s = if is_nominal {
            due_out
                .zip(day_of(date))
                .map(|(due_out, day)| due_out - clock.origin(day))
        } else {
            Some(start_s)
        };
        links.extend(
            start_s.and_then(|start_s| Some((row_id, *seen.get(&(trip_no, date, start_s))?))),
        );
        Ok(())
    })?;
    insert(file, "witness_links", links)
}
