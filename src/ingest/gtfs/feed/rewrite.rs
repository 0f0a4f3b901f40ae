//! Writes a sealed feed out again as a GTFS zip.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use foldhash::HashMap;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::spec::*;
use super::tables::{SPECS, space_of};
use super::value::{Kind, Space};
use crate::model::day::time_text;
use crate::store::rows;

/// The zip's comment, by which tripseal knows it again.
pub const MARK: &str = "A timetable proposed by tripseal";

/// `shifts` are the seconds to add, by `stop_time_no`. Gives what the original feed had that was never sealed.
pub fn zip(
    connection: &Connection,
    shifts: &HashMap<i64, i64>,
    path: &Path,
) -> Result<Vec<String>, Box<dyn Error>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix)
        .unix_permissions(0o644);
    let mut zip = ZipWriter::new(BufWriter::new(File::create(path)?));
    let _ = zip.set_comment(MARK);
    let mut lacking = Vec::new();
    let listed = "SELECT file, rows_kept, rows_excluded, ignored_columns FROM gtfs_files";
    type Listed = (String, Option<u64>, Option<u64>, Option<String>);
    let files: Vec<Listed> = rows(connection, listed, [], |row| row.tuple())?;
    for (file, kept, excluded, ignored) in files {
        let (Some(spec), Some(kept)) = (SPECS.iter().find(|spec| spec.file == file), kept) else {
            lacking.push(file);
            continue;
        };
        lacking.extend(ignored.map(|columns| format!("{columns} in {file}")));
        lacking.extend((excluded > Some(0)).then(|| format!("the faulty rows of {file}")));
        if kept > 0 {
            zip.start_file(spec.file, options)?;
            write_file(connection, spec, shifts, &mut zip)?;
        }
    }
    zip.finish()?.flush()?;
    Ok(lacking)
}

fn write_file(
    connection: &Connection,
    spec: &Spec,
    shifts: &HashMap<i64, i64>,
    out: impl Write,
) -> Result<(), Box<dyn Error>> {
    let (tables, mut fields) = sealed_fields(connection, spec)?;
    // An empty column is left out, but for the one whose presence says something.
    let counts = Vec::from_iter(fields.iter().map(|(_, column)| format!("count({column})")));
    let counts = format!("SELECT {} FROM {tables}", counts.join(", "));
    let counts: Vec<i64> = connection.query_row(&counts, [], |row| {
        (0..fields.len()).map(|at| row.get(at)).collect()
    })?;
    let mut counts = counts.into_iter();
    fields.retain(|(field, _)| counts.next() > Some(0) || field.name() == "transfers");

    let cells = Vec::from_iter(
        fields
            .iter()
            .map(|(field, column)| cell(spec, field, column)),
    );
    let query = format!(
        "SELECT own.rowid, {} FROM {tables} ORDER BY 1",
        cells.join(", ")
    );
    let mut statement = connection.prepare(&query)?;
    let mut found = statement.query([])?;
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(fields.iter().map(|(field, _)| field.name()))?;
    while let Some(row) = found.next()? {
        let key: i64 = row.get(0)?;
        let shift_s = shifts
            .get(&key)
            .filter(|_| spec.file == STOP_TIMES.file)
            .unwrap_or(&0);
        for (place, (field, _)) in (1..).zip(&fields) {
            match (row.get_ref(place)?, field.kind()) {
                (ValueRef::Integer(seconds), Kind::Time) => {
                    csv.write_field(time_text(seconds + shift_s))
                }
                (ValueRef::Integer(units), Kind::Degrees(_)) => {
                    csv.write_field((units as f64 / 1e7).to_string())
                }
                (ValueRef::Integer(units), Kind::Distance) => {
                    csv.write_field((units as f64 / 1e3).to_string())
                }
                (ValueRef::Integer(number), _) => csv.write_field(number.to_string()),
                (ValueRef::Text(text), _) => csv.write_field(text),
                _ => csv.write_field(""),
            }?;
        }
        csv.write_record(None::<&[u8]>)?;
    }
    Ok(csv.flush()?)
}

type Sealed = (&'static Field, String);

/// The tables that hold a file, and each field with its column. Columns stand in the order of their fields.
fn sealed_fields(connection: &Connection, spec: &Spec) -> rusqlite::Result<(String, Vec<Sealed>)> {
    let columns = |table: &str, alias: &str| -> rusqlite::Result<Vec<String>> {
        let statement = connection.prepare(&format!("SELECT * FROM {table}"))?;
        Ok(statement
            .column_names()
            .map(|name| format!("{alias}.{name}"))
            .collect())
    };
    let mut tables = format!("{} AS own", spec.table);
    // Only the calendar's key is a field too.
    let keys = usize::from(spec.file != CALENDAR.file);
    let mut all = Vec::from_iter(
        columns(spec.table, "own")?
            .into_iter()
            .skip(keys)
            .take(spec.main_field_count()),
    );
    // A file of format 1 has no extras.
    if let Some(extras) = &spec.extras
        && let Ok(more) = columns(extras.table, "more")
    {
        tables += &format!(
            " LEFT JOIN {} AS more ON {} = own.rowid",
            extras.table, more[0]
        );
        all.extend(more.into_iter().skip(1));
    }
    Ok((tables, spec.fields.iter().zip(all).collect()))
}

/// With ids in place of row numbers, and without the times that were only interpolated.
fn cell(spec: &Spec, field: &Field, column: &str) -> String {
    if field.kind() == Kind::Time && spec.file == STOP_TIMES.file {
        return format!("iif(own.filled IS 2, NULL, {column})");
    }
    let Some(space) = space_of(spec, field) else {
        return column.into();
    };
    let (table, id) = match space {
        Space::Agency => (AGENCY.table, "agency_id"),
        Space::Stop => (STOPS.table, "stop_id"),
        Space::Route => (ROUTES.table, "route_id"),
        Space::Service => ("gtfs_services", "service_id"),
        Space::Shape => ("gtfs_shapes", "shape_id"),
        Space::Trip => (TRIPS.table, "trip_id"),
        Space::Fare => (FARE_ATTRIBUTES.table, "fare_id"),
    };
    format!("(SELECT {id} FROM {table} AS named WHERE named.rowid = {column})")
}
