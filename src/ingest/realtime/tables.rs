//! The tables that say what each archive held and showed.

use std::collections::BTreeMap;

use ecow::EcoString;
use foldhash::HashMap;
use rusqlite::types::ToSqlOutput;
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
use crate::store::{insert, inserter, rows};

/// What is kept of an archive once it has been read.
pub struct Record {
    source: u16,
    fates: Vec<(Item, Fate, u64)>,
    spans: Vec<[u32; 2]>,
    trips: Vec<Seen>,
}

struct Seen {
    date: i64,
    trip_no: u32,
    start_s: i64,
    vehicle: EcoString,
    is_cancelled: bool,
    departure: Option<Timed>,
    arrival: Option<Timed>,
    /// When it left each stop between its ends, by the stop's id.
    between: Vec<(EcoString, Timed)>,
}

impl Record {
    /// With `has_stops`, there are visits to hold against it, and it keeps more than each trip's ends.
    pub(super) fn new(
        source: u16,
        account: &Account,
        sightings: &[Sighting],
        schedule: &mut Schedule<'_>,
        has_stops: bool,
    ) -> Result<Self> {
        let seen = |sighting: &Sighting| {
            Ok(Seen {
                date: date_number(sighting.journey.day),
                trip_no: schedule.trip(sighting.journey).trip_no,
                start_s: sighting.journey.start_s,
                vehicle: sighting.vehicle.clone(),
                is_cancelled: sighting.is_cancelled,
                departure: sighting.departure(),
                arrival: sighting.arrival(),
                between: match has_stops {
                    true => sighting.departures_between(&schedule.stops(sighting.journey)?),
                    false => Vec::new(),
                },
            })
        };
        Ok(Self {
            source,
            fates: account.fates().collect(),
            spans: account.spans(),
            trips: sightings.iter().map(seen).collect::<Result<_>>()?,
        })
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
        let values = "(NULL, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?)";
        let mut add_trip = file.prepare(&format!("INSERT INTO archive_trips VALUES {values}"))?;
        let mut add_passing = inserter(file, "archive_passings")?;
        let at = |time: Option<Timed>| time.map(|time| time.at);
        let basis = |time: Option<Timed>| time.map(|time| time.evidence.basis().name());
        let uncertainty_s = |time: Option<Timed>| time?.evidence.uncertainty_s();
        for trip in &self.trips {
            let sighting_no = add_trip.insert(params![
                source,
                trip.date,
                trip.trip_no,
                trip.start_s,
                trip.vehicle.as_str(),
                trip.is_cancelled,
                at(trip.departure),
                basis(trip.departure),
                uncertainty_s(trip.departure),
                at(trip.arrival),
                basis(trip.arrival),
                uncertainty_s(trip.arrival),
            ])?;
            for (stop_id, left) in &trip.between {
                let left = Some(*left);
                let stop_id = stop_id.as_str();
                add_passing.execute((
                    sighting_no,
                    stop_id,
                    at(left),
                    basis(left),
                    uncertainty_s(left),
                ))?;
            }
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
        link(&transaction, meta.feed_clock())?;
    }
    Ok(transaction.commit()?)
}

/// The archives before it come first again, so its rows keep their numbers.
fn carry(earlier: &Connection, source: u16, file: &Connection) -> Result<()> {
    let its_own = "source_id = ?";
    let of_its_trips = "sighting_no IN (SELECT sighting_no FROM archive_trips WHERE source_id = ?)";
    for (table, condition) in [
        ("archive_items", its_own),
        ("archive_spans", its_own),
        ("archive_trips", its_own),
        ("archive_passings", of_its_trips),
    ] {
        let query = format!("SELECT * FROM {table} WHERE {condition}");
        let mut add = inserter(file, table)?;
        let width = add.parameter_count();
        rows(earlier, &query, [source], |row| {
            let cells = (0..width).flat_map(|column| row.get_ref(column));
            add.execute(params_from_iter(cells.map(ToSqlOutput::Borrowed)))
                .map(drop)
        })?;
    }
    Ok(())
}

/// Where only a headway is promised, a run is known by the start that the export gives it, and not by a nominal one.
fn link(file: &Connection, clock: Clock) -> Result<()> {
    let mut seen = HashMap::<(u32, i64, i64), i64>::default();
    let query = "SELECT trip_no, date, start_s, sighting_no FROM archive_trips ORDER BY arrival_unix IS NULL, sighting_no";
    for (trip_no, date, start_s, sighting_no) in rows(file, query, [], |row| row.tuple())? {
        seen.entry((trip_no, date, start_s)).or_insert(sighting_no);
    }
    let mut links = BTreeMap::<i64, i64>::new();
    let query = "SELECT row_id, trip_no, date, start_s, headway_s NOT NULL, scheduled_departure_unix
                 FROM gtfs_matches CROSS JOIN gtfs_runs USING (run_no) CROSS JOIN trips USING (row_id)";
    rows(file, query, [], |row| {
        let (row_id, trip_no, date, start_s, is_nominal, due_out): (_, _, _, _, bool, Option<i64>) =
            row.tuple()?;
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
