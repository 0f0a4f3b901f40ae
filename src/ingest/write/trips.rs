//! The large tables, written straight to pages.

use std::io;
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;
use rusqlite::Connection;

use super::batches::{self, ROWS_PER_TASK};
use crate::error::Result;
use crate::ingest::ledger::{Ledger, Row};
use crate::ingest::settled::Settled;
use crate::model::trip::{Field, Status};
use crate::store::block::{self, NULL};
use crate::store::pages::write::{PageFile, Record, TableWriter};
use crate::store::schema::root_page;

/// Packs encoded at a time.
const PACK_BATCH: usize = 64;

/// The root page of each.
pub struct Roots {
    trips: u32,
    packs: u32,
    kept: u32,
    links: u32,
    visits: u32,
    directions: u32,
}

impl Roots {
    pub fn read(connection: &Connection) -> Result<Self> {
        Ok(Self {
            trips: root_page(connection, "trips")?,
            packs: root_page(connection, "trip_packs")?,
            kept: root_page(connection, "kept_trips")?,
            links: root_page(connection, "trip_links")?,
            visits: root_page(connection, "stop_visits")?,
            directions: root_page(connection, "trip_directions")?,
        })
    }
}

pub fn write(settled: &Settled, path: &Path, roots: &Roots) -> io::Result<()> {
    let mut file = PageFile::open(path)?;
    write_rows(settled, file.table(roots.trips))?;
    write_packs(settled, file.table(roots.packs))?;
    super::kept::write_rows(&settled.kept, file.table(roots.kept))?;
    write_links(&settled.ledger, file.table(roots.links))?;
    super::visits::write_rows(&settled.ledger, file.table(roots.visits))?;
    super::visits::write_directions(settled, file.table(roots.directions))?;
    file.finish()
}

fn write_links(ledger: &Ledger, table: TableWriter<'_>) -> io::Result<()> {
    if ledger.links.is_empty() {
        return table.finish();
    }
    batches::write(
        table,
        ledger.rows.len(),
        ROWS_PER_TASK,
        |places, encoded| {
            for place in places {
                if let Some(link) = ledger.links.get(&ledger.rows[place].origin()) {
                    encoded
                        .start(place as i64 + 1)
                        .text_or_null(&link.scheduled_trip_id)
                        .text_or_null(&link.stop_id);
                }
            }
            Ok(())
        },
    )
}

fn write_rows(settled: &Settled, table: TableWriter<'_>) -> io::Result<()> {
    let dates = vec![OnceLock::new(); 1 << 16];
    batches::write(
        table,
        settled.ledger.rows.len(),
        ROWS_PER_TASK,
        |places, encoded| {
            places.for_each(|place| {
                encode_row(settled, place, &dates, encoded.start(place as i64 + 1))
            });
            Ok(())
        },
    )
}

/// In the column order of `migrations/`. `dates` keeps each day's text, by day number.
#[inline]
fn encode_row(settled: &Settled, place: usize, dates: &[OnceLock<String>], record: &mut Record) {
    let ledger = &settled.ledger;
    let row = &ledger.rows[place];
    let date = dates[usize::from(row.day_no())].get_or_init(|| {
        row.service_day()
            .map(|day| day.to_string())
            .unwrap_or_default()
    });
    record
        .text_or_null(&row.trip_id)
        .text_or_null(date)
        .text_or_null(ledger.routes.name(row.route));
    record
        .text(row.status.name())
        .optional(row.arrival_delay_s());
    for field in Field::TIMES {
        record.optional(row.time(field));
    }
    record
        .optional(row.offset_min.map(|offset| offset.get()))
        .text_or_null(ledger.vehicles.name(row.vehicle))
        .text_or_null(ledger.devices.name(row.device))
        .optional(row.booked_seats.map(|seats| seats.get()))
        .optional(row.capacity.map(|seats| seats.get()))
        .integer(row.source)
        .integer(row.line)
        .integer(settled.is_repaired(row))
        .text_or_null(row.declared.map_or("", Status::name))
        .optional(settled.conflict_group(place, row))
        .optional(settled.coverage.set_of(place));
}

fn write_packs(settled: &Settled, mut table: TableWriter<'_>) -> io::Result<()> {
    let mut runs = Vec::new();
    let mut first = 0;
    for run in settled
        .ledger
        .rows
        .chunk_by(|a, b| a.route == b.route)
        .flat_map(|route| route.chunks(block::MAX_ROWS))
    {
        runs.push((first, run));
        first += run.len();
    }
    let encode = |&(first, run): &(usize, &[Row])| pack(settled, first, run);
    let mut record = Record::default();
    for batch in runs.chunks(PACK_BATCH) {
        let packs: Vec<_> = batch.par_iter().map(encode).collect();
        for ((first, run), packed) in batch.iter().zip(packs) {
            record
                .start()
                .integer(run[0].route)
                .integer(run[0].day_no())
                .integer(run[run.len() - 1].day_no());
            table.push(*first as i64 + 1, record.blob(&packed))?;
        }
    }
    table.finish()
}

/// `run` is the rows from the place `first`.
fn pack(settled: &Settled, first: usize, run: &[Row]) -> Vec<u8> {
    let rows = (first..first + run.len()).map(|place| {
        let numbers = settled.trip(place).packed();
        numbers.map(|(_, number)| number.map_or(NULL, |number| number as i32))
    });
    let mut packed = block::encode(&Vec::from_iter(rows));
    for column in &settled.kept.columns {
        let numbers = column.value_nos[first..][..run.len()].iter();
        let numbers = numbers.map(|&number| [if number == 0 { NULL } else { number as i32 }]);
        block::append(&Vec::from_iter(numbers), &mut packed);
    }
    packed
}
