//! Writes a feed into the empty timetable tables.

use std::ops::Range;
use std::path::Path;

use super::file::FeedFile;
use super::patterns::{self, Pattern};
use super::spec::{FREQUENCIES, ROUTES, SHAPES, STOP_TIMES, TRANSFERS, TRIPS};
use super::tables::Tables;
use super::{look_ups, spec};
use crate::error::Result;
use crate::ingest::gtfs::bulk::{Bulk, Rows};
use crate::model::clock::{DATE_SPAN, date_number};
use crate::store::pages::write::Record;
use crate::store::pattern_cache::Call;

/// No connection may be open on `path`.
pub fn write(mut feed: Tables, path: &Path) -> Result<()> {
    let patterns = patterns::group(
        &feed[&TRIPS],
        &feed[&STOP_TIMES],
        &feed[&FREQUENCIES],
        &feed.by_headway,
        &feed[&TRANSFERS],
    );
    let routes = patterns
        .iter()
        .map(|pattern| Some(pattern.line.route_no as usize - 1));
    feed.file_mut(&ROUTES).derive_ranges(routes);

    let mut bulk = Bulk::open(path)?;
    feed.account.write(&mut bulk)?;
    bulk.table("gtfs_services", |rows| {
        feed.service_ids
            .iter()
            .try_for_each(|id| rows.add(|row| row.text(id)))
    })?;
    for table in &feed.files {
        bulk.table(table.spec.table, |rows| write_rows(table, rows))?;
        if let Some(extras) = &table.spec.extras {
            bulk.table(extras.table, |rows| write_extras(table, rows))?;
        }
        if table.spec.file == SHAPES.file {
            bulk.table("gtfs_shapes", |rows| {
                write_shapes(&feed.shape_ids, table, rows)
            })?;
        } else if table.spec.file == STOP_TIMES.file {
            write_patterns(&patterns, table, &mut bulk)?;
        }
    }
    write_versions(&feed, &mut bulk)?;
    bulk.finish()?;
    look_ups::write(path)
}

fn write_versions(feed: &Tables, bulk: &mut Bulk) -> Result<()> {
    bulk.table("gtfs_versions", |rows| {
        feed.versions.iter().try_for_each(|version| {
            rows.add(|row| {
                row.integer(version.source_id)
                    .text_or_null(version.feed_version.as_deref().unwrap_or_default())
                    .integer(date_number(version.first_date))
                    .optional(version.last_date.map(date_number));
                [&version.services, &version.trips]
                    .into_iter()
                    .fold(row, |row, range| {
                        row.integer(*range.start()).integer(*range.end())
                    })
            })
        })
    })?;
    bulk.table("gtfs_transfer_versions", |rows| {
        let mut numbers = feed.transfer_versions.iter();
        numbers.try_for_each(|&version_no| rows.add(|row| row.integer(version_no)))
    })
}

fn write_shapes(ids: &[String], points: &FeedFile, rows: &mut Rows<'_>) -> Result<()> {
    ids.iter()
        .zip(points.groups("shape_id"))
        .try_for_each(|(id, points)| {
            rows.add(|row| {
                row.text(id)
                    .integer(points.start as i64 + 1)
                    .integer(points.end as i64)
            })
        })
}

fn write_patterns(patterns: &[Pattern], stop_times: &FeedFile, bulk: &mut Bulk) -> Result<()> {
    bulk.table("gtfs_runs", |rows| {
        patterns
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
        patterns.iter().try_for_each(|pattern| {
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
        patterns
            .iter()
            .try_for_each(|pattern| rows.add(|row| row.blob(&pattern.packed_times(stop_times))))
    })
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
