//! Each trip has one row of `kept_trips`, whose values are of their own columns and are what any look-up gives.

use std::ops::Range;

use foldhash::HashMap;
use rusqlite::Connection;

use super::look_ups::LookUps;
use crate::model::aliases::Aliases;
use crate::model::kept::{MAX_COLUMNS, column_name, fault_in_name, thousandths};
use crate::model::lookup::{LookupKey, Timelines};
use crate::model::words::quoted;
use crate::store::derive::trip::Trip;
use crate::store::kept::{KeptColumn, lookup_entries};
use crate::store::pages::read::Leaf;
use crate::store::proof::mismatch::{Proved, mismatch, require};
use crate::store::proof::scan::{Contents, RowByRow, each_row, find_nothing};
use crate::store::sql;

#[derive(Default)]
pub struct Kept {
    columns: Vec<Column>,
    leaves: Vec<Leaf>,
}

#[derive(Default)]
struct Column {
    value_nos: Range<u32>,
    by_folded: HashMap<String, u32>,
    lookup: Option<(LookupKey, Timelines)>,
}

pub struct KeptRow {
    row_id: i64,
    /// 0 for NULL.
    value_nos: [u32; MAX_COLUMNS],
}

impl Kept {
    pub fn read(
        contents: &Contents<'_>,
        connection: &Connection,
        look_ups: &LookUps,
    ) -> Proved<Self> {
        if contents.meta.count("format_version") == 1 {
            return Ok(Self::default());
        }
        find_nothing(connection, &[sql!("proof/kept.sql")])?;
        let stated = KeptColumn::read_all(connection)?;
        let mut columns = read_values(connection, &stated, &look_ups.aliases)?;
        let entries = lookup_entries(connection)?;
        for (
            column,
            KeptColumn {
                name, lookup_key, ..
            },
        ) in columns.iter_mut().zip(&stated)
        {
            require!(
                column_name(name) == *name && fault_in_name(name).is_none(),
                "kept_columns",
                "{} is not a name that ingest gives",
                quoted(name)
            );
            let Some(key) = *lookup_key else { continue };
            let subjects = if key == LookupKey::Vehicle {
                &look_ups.vehicles
            } else {
                &look_ups.routes
            };
            // A value that the column lacks can be on no row.
            let value_no = |value: &str| match value {
                "" => 0,
                _ => column
                    .by_folded
                    .get(&look_ups.aliases.key(name, value))
                    .copied()
                    .unwrap_or(u32::MAX),
            };
            let own = entries.iter().filter(|entry| entry.name == *name);
            match Timelines::new(own, |subject| subjects.find(subject), value_no) {
                Ok(timelines) => column.lookup = Some((key, timelines)),
                Err([a, b]) => mismatch!("lookups", "lines {} and {} overlap", a.line, b.line),
            }
        }
        Ok(Self {
            columns,
            leaves: contents.leaves("kept_trips")?,
        })
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn rows(
        &self,
        contents: &Contents<'_>,
    ) -> RowByRow<KeptRow, impl Iterator<Item = Proved<Vec<KeptRow>>>> {
        RowByRow::new(contents.scan("kept_trips", &self.leaves, |values| {
            let mut row = KeptRow {
                row_id: values.integer().unwrap_or_default(),
                value_nos: [0; MAX_COLUMNS],
            };
            for (place, value_no) in row.value_nos.iter_mut().enumerate() {
                let Some(stored) = values.integer() else {
                    continue;
                };
                *value_no = stored.try_into().unwrap_or(0);
                require!(
                    self.columns
                        .get(place)
                        .is_some_and(|column| column.value_nos.contains(value_no)),
                    "kept_trips",
                    "kept_{} of row {} is no value of that column",
                    place + 1,
                    row.row_id
                );
            }
            Ok(row)
        }))
    }

    /// Gives the numbers of `trips`, one row after another.
    pub fn check_rows(
        &self,
        trips: &[Trip],
        rows: &mut RowByRow<KeptRow, impl Iterator<Item = Proved<Vec<KeptRow>>>>,
    ) -> Proved<Vec<u32>> {
        let mut numbers = Vec::with_capacity(trips.len() * self.width());
        for trip in trips.iter().take_while(|_| self.width() > 0) {
            let Some(row) = rows.next_if(|row| row.row_id == trip.row_id)? else {
                mismatch!("kept_trips", "row {} of trips is missing", trip.row_id);
            };
            for (column, &value_no) in self.columns.iter().zip(&row.value_nos) {
                if let Some((key, timelines)) = &column.lookup {
                    require!(
                        value_no
                            == timelines.value_no(
                                timelines.subject_no(
                                    *key,
                                    trip.vehicle_no,
                                    trip.route_no,
                                    &trip.trip_id
                                ),
                                trip.day
                            ),
                        "kept_trips",
                        "a value of row {} is not what lookups gives",
                        trip.row_id
                    );
                }
                numbers.push(value_no);
            }
        }
        Ok(numbers)
    }
}

/// sql/proof/kept.sql has shown that each column's values are numbered in one run.
fn read_values(
    connection: &Connection,
    stated: &[KeptColumn],
    aliases: &Aliases,
) -> Proved<Vec<Column>> {
    let mut columns: Vec<Column> = std::iter::repeat_with(Column::default)
        .take(stated.len())
        .collect();
    each_row(
        connection,
        "kept_values",
        "value_no, column_no, value, thousandths",
        |row| {
            let value_no: u32 = row.get(0)?;
            let place = row.get::<_, usize>(1)? - 1;
            let (column, name) = (&mut columns[place], &stated[place].name);
            let value = row.get_ref(2)?.as_str()?;
            require!(
                !value.is_empty()
                    && aliases.resolve(name, value) == value
                    && column
                        .by_folded
                        .insert(aliases.key(name, value), value_no)
                        .is_none()
                    && row.get::<_, Option<i64>>(3)? == thousandths(value),
                "kept_values",
                "{} is empty, an alias, a second spelling of another, or not the number that is stated",
                quoted(value)
            );
            column.value_nos = value_no + 1 - column.by_folded.len() as u32..value_no + 1;
            Ok(())
        },
    )?;
    Ok(columns)
}
