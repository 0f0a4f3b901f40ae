//! Writes a feed into the empty timetable tables.

use std::ops::Range;
use std::path::Path;

use super::file::FeedFile;
use super::patterns::Pattern;
use super::{Feed, look_ups, spec};
use crate::error::Result;
use crate::ingest::gtfs::bulk::{Bulk, Rows};
use crate::model::clock::DATE_SPAN;
use crate::model::flag::Severity;
use crate::store::pages::write::Record;
use crate::store::pattern_cache::Call;

impl Feed {
    /// No connection may be open on `path`.
    pub fn write(&self, path: &Path) -> Result<()> {
        let mut bulk = Bulk::open(path)?;
        bulk.table("gtfs_files", |rows| self.write_files(rows))?;
        bulk.table("gtfs_faults", |rows| {
            self.tables
                .iter()
                .try_for_each(|table| write_faults(table, rows))
        })?;
        bulk.table("gtfs_services", |rows| {
            self.service_ids
                .iter()
                .try_for_each(|id| rows.add(|row| row.text(id)))
        })?;
        for table in &self.tables {
            bulk.table(table.spec.table, |rows| write_rows(table, rows))?;
            if let Some(extras) = &table.spec.extras {
                bulk.table(extras.table, |rows| write_extras(table, rows))?;
            }
            if table.spec.file == spec::SHAPES.file {
                bulk.table("gtfs_shapes", |rows| self.write_shapes(table, rows))?;
            } else if table.spec.file == spec::STOP_TIMES.file {
                self.write_patterns(table, &mut bulk)?;
            }
        }
        bulk.finish()?;
        look_ups::write(path)
    }

    fn write_files(&self, rows: &mut Rows<'_>) -> Result<()> {
        for file in &self.files {
            let Some((table, reading)) = self
                .table(file)
                .and_then(|table| Some((table, table.reading.as_ref()?)))
            else {
                rows.add(|row| {
                    (0..7).fold(row.text(file).integer(0), |row, _| {
                        row.optional(None::<i64>)
                    })
                })?;
                continue;
            };
            let kept = table.lines.len() as u64;
            let warnings = table
                .faults
                .iter()
                .filter(|fault| fault.severity == Severity::Warn)
                .count() as u64;
            let counts = [
                reading.rows_read,
                kept,
                reading.rows_read - kept,
                warnings,
                reading.blank_lines,
            ];
            rows.add(|row| {
                row.text(file).integer(1).text(&reading.digest.sha256);
                let row = counts
                    .iter()
                    .fold(row, |row, &count| row.integer(count as i64));
                row.text_or_null(&reading.ignored_columns.join(","))
            })?;
        }
        Ok(())
    }

    fn write_shapes(&self, points: &FeedFile, rows: &mut Rows<'_>) -> Result<()> {
        self.shape_ids
            .iter()
            .zip(points.groups("shape_id"))
            .try_for_each(|(id, points)| {
                rows.add(|row| {
                    row.text(id)
                        .integer(points.start as i64 + 1)
                        .integer(points.end as i64)
                })
            })
    }

    fn write_patterns(&self, stop_times: &FeedFile, bulk: &mut Bulk) -> Result<()> {
        bulk.table("gtfs_runs", |rows| {
            self.patterns
                .iter()
                .flat_map(|pattern| &pattern.runs)
                .try_for_each(|run| {
                    rows.add(|row| {
                        row.integer(run.trip_no)
                            .integer(run.shift_s)
                            .integer(run.start_s)
                            .integer(run.end_s);
                        row.optional(run.headway_s)
                    })
                })
        })?;
        let mut runs_before = 0;
        bulk.table("gtfs_patterns", |rows| {
            self.patterns.iter().try_for_each(|pattern| {
                let Pattern { line, runs } = pattern;
                let first_run_no = runs_before + 1;
                runs_before += runs.len() as i64;
                rows.add(|row| {
                    row.integer(line.route_no)
                        .integer(line.service_no)
                        .optional(line.trip_no);
                    row.integer(first_run_no).integer(runs_before);
                    row.optional(runs.first().map(|run| run.start_s))
                        .optional(runs.last().map(|run| run.end_s));
                    row.blob(&Call::pack(&line.calls))
                })
            })
        })?;
        bulk.table("gtfs_pattern_times", |rows| {
            self.patterns
                .iter()
                .try_for_each(|pattern| rows.add(|row| row.blob(&pattern.packed_times(stop_times))))
        })
    }
}

fn write_rows(table: &FeedFile, rows: &mut Rows<'_>) -> Result<()> {
    // The calendar's keys are made of their values, so that a date is found without an index.
    let [is_weekly, is_dated] =
        [spec::CALENDAR, spec::CALENDAR_DATES].map(|spec| spec.file == table.spec.file);
    for row in table.rows() {
        let key = match (is_weekly, is_dated) {
            (true, _) => table["service_id"].at(row),
            (_, true) => table["service_id"].at(row) * DATE_SPAN + table["date"].at(row),
            _ => row as i64 + 1,
        };
        rows.add_at(key, |record| {
            let fields = usize::from(is_weekly)..table.spec.main_field_count();
            let record = write_values(table, row, fields, record).integer(table.lines[row]);
            table
                .derived
                .iter()
                .fold(record, |record, column| record.optional(column.get(row)))
        })?;
    }
    Ok(())
}

fn write_extras(table: &FeedFile, rows: &mut Rows<'_>) -> Result<()> {
    let fields = table.spec.main_field_count()..table.columns.len();
    let is_filled = |&row: &usize| {
        fields
            .clone()
            .any(|field| table.columns[field].get(row).is_some())
    };
    table.rows().filter(is_filled).try_for_each(|row| {
        rows.add_at(row as i64 + 1, |record| {
            write_values(table, row, fields.clone(), record)
        })
    })
}

#[inline]
fn write_values<'a>(
    table: &FeedFile,
    row: usize,
    fields: Range<usize>,
    record: &'a mut Record,
) -> &'a mut Record {
    for (column, &is_text) in table.columns[fields.clone()]
        .iter()
        .zip(&table.is_text[fields])
    {
        match column.get(row) {
            Some(place) if is_text => record.text(&table.texts[place as usize]),
            value => record.optional(value),
        };
    }
    record
}

fn write_faults(table: &FeedFile, rows: &mut Rows<'_>) -> Result<()> {
    let texts = table
        .reading
        .iter()
        .flat_map(|reading| &reading.faulty_rows);
    for (faults, text) in table.faults.chunk_by(|a, b| a.line == b.line).zip(texts) {
        for fault in faults {
            rows.add(|row| {
                row.text(table.spec.file)
                    .integer(fault.line)
                    .text(fault.severity.name())
                    .text(fault.code.name());
                row.text_or_null(fault.field_name(table.spec))
                    .text(&fault.reason(table.spec))
                    .text(text)
            })?;
        }
    }
    Ok(())
}
