//! Takes a feed over from an earlier sealed file.

use std::path::Path;

use foldhash::HashMap;
use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::account::Account;
use super::column::Column;
use super::file::FeedFile;
use super::look_ups;
use super::spec::{CALENDAR, FARE_ATTRIBUTES, STOP_TIMES, Spec};
use super::tables::{SPECS, Tables, space_of};
use crate::error::{Result, fail};
use crate::ingest::gtfs::bulk::{Bulk, Rows};
use crate::ingest::gtfs::delivery;
use crate::store::open::Sealed;
use crate::store::seal::Table;
use crate::store::versions::Versions;
use crate::store::{identifier, rows};

/// Copies the feed's own tables. The look-ups are made again, and what depends on the exports is left empty.
pub fn copy(earlier: &Sealed, path: &Path) -> Result<()> {
    let source = earlier.connect()?;
    let is_made_again =
        |name: &str| look_ups::TABLES.contains(&name) || delivery::TABLES.contains(&name);
    // An earlier format lacks some tables, which stay empty.
    let tables = Table::all(&source)?;
    let mut bulk = Bulk::open(path)?;
    for table in tables
        .iter()
        .filter(|table| table.name.starts_with("gtfs_") && !is_made_again(&table.name))
    {
        bulk.table(&table.name, |rows| copy_rows(&source, table, rows))?;
    }
    if !earlier.is_current() {
        fail!("{} changed while it was being read", earlier.path.display());
    }
    bulk.finish()?;
    look_ups::write(path)
}

fn copy_rows(earlier: &Connection, table: &Table, rows: &mut Rows<'_>) -> Result<()> {
    let query = format!(
        "SELECT {} FROM {} ORDER BY 1",
        table.columns.join(", "),
        identifier(&table.name)
    );
    let mut statement = earlier.prepare(&query)?;
    let mut found = statement.query([])?;
    while let Some(row) = found.next()? {
        rows.add_at(row.get(0)?, |record| {
            (1..table.columns.len()).fold(record, |record, column| match row.get_ref(column) {
                Ok(ValueRef::Integer(number)) => record.integer(number),
                Ok(ValueRef::Text(text)) => record.text(&String::from_utf8_lossy(text)),
                Ok(ValueRef::Blob(blob)) => record.blob(blob),
                _ => record.optional(None::<i64>),
            })
        })?;
    }
    Ok(())
}

/// The feed as it was before it was written, to be merged with other versions.
pub fn load(earlier: &Sealed) -> Result<Tables> {
    let connection = earlier.connect()?;
    let ids = |query| rows::<String>(&connection, query, [], |row| row.get(0));
    // A trip whose headways were all excluded has times, and no run.
    let by_headway = "SELECT trip_no FROM gtfs_frequencies UNION SELECT trip_no FROM gtfs_trips
                      WHERE first_stop_time_no AND trip_no NOT IN (SELECT trip_no FROM gtfs_runs)";
    let mut tables = Tables {
        files: (SPECS.iter().map(|spec| load_file(&connection, spec))).collect::<Result<_>>()?,
        account: Account::sealed_in(&connection)?,
        service_ids: ids("SELECT service_id FROM gtfs_services ORDER BY service_no")?,
        shape_ids: ids("SELECT shape_id FROM gtfs_shapes ORDER BY shape_no")?,
        by_headway: (rows::<i64>(&connection, by_headway, [], |row| row.get(0))?.into_iter())
            .collect(),
        versions: Versions::read(&connection)?.all().to_vec(),
        transfer_versions: Vec::new(),
    };
    if !tables.versions.is_empty() {
        let query = "SELECT version_no FROM gtfs_transfer_versions ORDER BY transfer_no";
        tables.transfer_versions = rows(&connection, query, [], |row| row.get(0))?;
    }
    tables.derive_ranges();
    Ok(tables)
}

/// A table has its key, the fields in order, the line, and what was derived. An earlier format lacks some tables.
fn load_file(connection: &Connection, spec: &'static Spec) -> Result<FeedFile> {
    let mut file = FeedFile::new(spec);
    for (is_text, field) in file.is_text.iter_mut().zip(spec.fields) {
        *is_text &= space_of(spec, field).is_none();
    }
    if [STOP_TIMES.file, FARE_ATTRIBUTES.file].contains(&spec.file) {
        file.derived.push(Column::EMPTY);
    }
    let mut places = HashMap::<Box<str>, i64>::default();
    let mut set = |file: &mut FeedFile, field: usize, row: usize, value: ValueRef<'_>| {
        let value = match value {
            ValueRef::Integer(number) => number,
            ValueRef::Text(text) => {
                let text = String::from_utf8_lossy(text);
                places.get(&*text).copied().unwrap_or_else(|| {
                    let place = file.texts.len() as i64;
                    file.texts.push((&*text).into());
                    places.insert(text.into(), place);
                    place
                })
            }
            _ => return,
        };
        file.columns[field].set(row, value);
    };
    let main_fields = spec.main_field_count();
    if connection.table_exists(None, spec.table)? {
        // The calendar's key is its first field.
        let first = usize::from(spec.file != CALENDAR.file);
        let query = format!("SELECT * FROM {} ORDER BY 1", spec.table);
        rows(connection, &query, [], |row| {
            let place = file.lines.len();
            for field in 0..main_fields {
                set(&mut file, field, place, row.get_ref(first + field)?);
            }
            file.lines.push(row.get(first + main_fields)?);
            if let Some(derived) = file.derived.first_mut()
                && let Some(value) = row.get(first + main_fields + 1)?
            {
                derived.set(place, value);
            }
            Ok(())
        })?;
    }
    if let Some(extras) = &spec.extras
        && connection.table_exists(None, extras.table)?
    {
        let query = format!("SELECT * FROM {}", extras.table);
        rows(connection, &query, [], |row| {
            let place = row.get::<_, usize>(0)?.saturating_sub(1);
            for extra in 0..extras.field_count {
                set(
                    &mut file,
                    main_fields + extra,
                    place,
                    row.get_ref(1 + extra)?,
                );
            }
            Ok(())
        })?;
    }
    Ok(file)
}
