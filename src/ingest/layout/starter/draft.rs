//! Chooses a column for each field: by a known name, else by what its name and values suggest.

use std::collections::{BTreeMap, BTreeSet};

use super::column::{Column, DATE, Hints, Kind, ROUTE, SEQUENCE, STOP, TRIP, VEHICLE};
use super::times;
use crate::ingest::layout::profile::{Encoding, Profile};
use crate::ingest::parse::number;
use crate::model::trip::Field;

pub struct Choice<'a> {
    /// More than one are joined.
    pub columns: Vec<&'a Column<'a>>,
    pub encoding: Encoding,
    pub is_guess: bool,
}

pub struct Draft<'a> {
    columns: &'a [Column<'a>],
    pub fields: BTreeMap<Field, Choice<'a>>,
    pub has_row_per_stop: bool,
    pub sequence: Option<&'a Column<'a>>,
}

impl<'a> Draft<'a> {
    pub fn of(columns: &'a [Column<'a>], standard: &Profile) -> Self {
        let mut draft = Self {
            columns,
            fields: BTreeMap::new(),
            has_row_per_stop: false,
            sequence: None,
        };
        for (&field, source) in &standard.columns {
            if let Some(column) = source
                .column
                .iter()
                .find_map(|name| columns.iter().find(|column| column.is_named(name)))
            {
                let encoding = match column.kind {
                    Kind::Time(encoding) if field.is_time() => encoding,
                    _ => Encoding::Auto,
                };
                draft.fields.insert(
                    field,
                    Choice {
                        columns: vec![column],
                        encoding,
                        is_guess: false,
                    },
                );
            }
        }
        let mut guesses = times::guess(columns);
        guesses.retain(|guess| !draft.is_taken(guess.column));
        for guess in guesses {
            draft.fields.entry(guess.field).or_insert(Choice {
                columns: vec![guess.column],
                encoding: guess.encoding,
                is_guess: true,
            });
        }
        draft.guess_date();
        draft.guess_ids();
        draft.guess_stops();
        draft
    }

    fn is_taken(&self, column: &Column<'_>) -> bool {
        self.fields
            .values()
            .flat_map(|choice| &choice.columns)
            .any(|taken| taken.place == column.place)
    }

    /// The columns of `kind` that hold something and that no field has, from the last.
    fn free(&self, kind: Kind) -> impl Iterator<Item = &'a Column<'a>> {
        self.columns.iter().rev().filter(move |column| {
            column.kind == kind && column.filled().next().is_some() && !self.is_taken(column)
        })
    }

    fn named_like(&self, hints: Hints) -> impl Iterator<Item = &'a Column<'a>> {
        self.free(Kind::Other)
            .filter(move |column| column.suggests(hints))
    }

    fn guess(&mut self, field: Field, columns: impl IntoIterator<Item = &'a Column<'a>>) {
        let columns: Vec<_> = columns.into_iter().collect();
        if !columns.is_empty() {
            self.fields.entry(field).or_insert(Choice {
                columns,
                encoding: Encoding::Auto,
                is_guess: true,
            });
        }
    }

    fn guess_date(&mut self) {
        let parts: Option<Vec<_>> = ["year", "month", "day"]
            .iter()
            .map(|part| self.columns.iter().find(|column| column.is_named(part)))
            .collect();
        let date = self
            .free(Kind::Date)
            .max_by_key(|column| column.suggests(DATE));
        self.guess(Field::ServiceDate, date);
        self.guess(Field::ServiceDate, parts.into_iter().flatten());
    }

    /// A trip's id is the column with the most values, and its route one with few.
    fn guess_ids(&mut self) {
        let trip = self.named_like(TRIP).max_by_key(|column| column.distinct());
        self.guess(Field::TripId, trip);
        let route = self
            .named_like(ROUTE)
            .max_by_key(|column| column.suggests("id no nr number name"));
        self.guess(Field::RouteId, route);
        let label = self
            .fields
            .get(&Field::RouteLabel)
            .map(|label| label.columns.clone());
        self.guess(Field::RouteId, label.into_iter().flatten());
        let service = self.named_like("service").last();
        self.guess(Field::RouteId, service);
        let vehicle = self
            .named_like(VEHICLE)
            .max_by_key(|column| column.distinct());
        self.guess(Field::VehiclePlate, vehicle);
        let is_full = |column: &&Column<'_>| {
            column.filled().count() == column.cells.len() && !column.suggests(STOP)
        };
        let trip = self
            .free(Kind::Other)
            .filter(is_full)
            .max_by_key(|column| column.distinct());
        self.guess(Field::TripId, trip);
        // A column with a name that says something else is no route.
        let is_unnamed = |column: &&Column<'_>| !column.name.contains(char::is_alphabetic);
        let few = self
            .free(Kind::Other)
            .filter(is_full)
            .filter(is_unnamed)
            .max_by_key(|column| (column.distinct() > 1, std::cmp::Reverse(column.distinct())));
        self.guess(Field::RouteId, few);
    }

    /// There is a row per stop where a date and trip id usually come more than once.
    fn guess_stops(&mut self) {
        let keys: Vec<&Column<'_>> = [Field::ServiceDate, Field::TripId]
            .iter()
            .filter_map(|field| self.fields.get(field))
            .flat_map(|choice| choice.columns.clone())
            .collect();
        if !(self.fields.contains_key(&Field::ServiceDate)
            && self.fields.contains_key(&Field::TripId))
        {
            return;
        }
        let rows = keys[0].cells.len();
        let distinct_with = |more: Option<&Column<'_>>| {
            let key = |row: usize| {
                keys.iter()
                    .copied()
                    .chain(more)
                    .map(|column| column.cells[row].to_owned())
                    .collect::<Vec<_>>()
            };
            (0..rows).map(key).collect::<BTreeSet<_>>().len()
        };
        self.has_row_per_stop = rows > 0 && 3 * distinct_with(None) <= 2 * rows;
        if self.has_row_per_stop {
            let tells_rows_apart =
                |column: &&Column<'_>| 10 * distinct_with(Some(column)) >= 9 * rows;
            let is_count =
                |column: &&Column<'_>| column.is_mostly(|cell| number::whole(cell).is_some());
            self.sequence = self
                .named_like(SEQUENCE)
                .filter(is_count)
                .filter(tells_rows_apart)
                .last();
            let stop = self
                .named_like(STOP)
                .filter(|column| !column.suggests(SEQUENCE))
                .filter(tells_rows_apart)
                .last();
            self.guess(Field::StopId, stop);
        }
    }
}
