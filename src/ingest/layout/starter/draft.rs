//! Chooses a column for each field: by a known name, else by what its name and values suggest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::column::{
    Column, DATE, DELAY, DESTINATION, Hints, Kind, ORIGIN, ROUTE, SEQUENCE, STOP, TRIP, VEHICLE,
};
use super::line::{Choice, Line, Test};
use super::reading::time_choice;
use super::{marks, times};
use crate::ingest::layout::profile::Profile;
use crate::ingest::parse::number;
use crate::ingest::parse::status::Meaning;
use crate::model::trip::Field;

/// What a trip's number may be counted within.
const SERIES: Hints = "carrier airline operator direction dir richtung origin";

pub struct Draft<'a> {
    columns: &'a [Column<'a>],
    pub fields: BTreeMap<Field, Line<Choice<'a>>>,
    /// Present where there is a row per stop.
    pub stops: Option<Stops<'a>>,
    /// By their keys under `[rows]`.
    pub tests: Vec<(&'static str, Line<Test<'a>>)>,
}

pub struct Stops<'a> {
    /// If not, the rows that share an id may be trips of their own.
    pub is_sure: bool,
    pub sequence: Option<&'a Column<'a>>,
    pub name: Option<&'a Column<'a>>,
    pub ends: Option<[Test<'a>; 2]>,
}

/// For each row, a number that it shares with those that agree in `columns`.
fn groups(columns: &[&Column<'_>]) -> Vec<usize> {
    let mut numbers = BTreeMap::new();
    let number = |row: usize| {
        let key = Vec::from_iter(columns.iter().map(|column| column.cells[row]));
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    let rows = columns.first().map_or(0, |column| column.cells.len());
    (0..rows).map(number).collect()
}

fn group_count<'a>(key: &[&'a Column<'a>], more: Option<&'a Column<'a>>) -> usize {
    let groups = groups(&[key, more.as_slice()].concat());
    groups.into_iter().max().map_or(0, |last| last + 1)
}

impl<'a> Draft<'a> {
    pub fn of(columns: &'a [Column<'a>], standard: &Profile) -> Self {
        let mut draft = Self {
            columns,
            fields: BTreeMap::new(),
            stops: None,
            tests: Vec::new(),
        };
        let known = |field: Field| {
            let mut names = standard.columns.get(&field)?.column.iter();
            names.find_map(|name| columns.iter().find(|column| column.is_named(name)))
        };
        for &field in Field::ALL.iter().filter(|field| !field.is_time()) {
            let line = known(field).map(|column| Line::Known(Choice::of(vec![column])));
            draft.fields.extend(line.map(|line| (field, line)));
        }
        draft.guess_date();
        draft.guess_ids();
        let trips = draft.guess_stops();
        if trips.is_none() {
            draft.complete_trip_id();
        }

        let mut times = times::choose(columns, trips.as_deref());
        for field in Field::TIMES {
            let named = known(field);
            let is_named = |choice: &Choice<'_>| {
                named.is_some_and(|named| named.place == choice.columns[0].place)
            };
            let line = match times.lines.remove(&field) {
                Some(Line::Guess(choice)) if is_named(&choice) => Some(Line::Known(choice)),
                None if field.is_arrival() => Some(Line::Open {
                    why: "no two columns give delays that make sense",
                    choices: Vec::from_iter(named.map(time_choice)),
                }),
                line => line,
            };
            draft.fields.extend(line.map(|line| (field, line)));
        }
        let free = Vec::from_iter(draft.free(Kind::Other));
        for meaning in [Meaning::Cancelled, Meaning::Forecast] {
            let line = marks::of_rows(&free, &times.delays_s, meaning);
            draft.tests.extend(line.map(|line| (meaning.name(), line)));
        }
        draft
    }

    fn columns_of(&self, fields: &[Field]) -> Vec<&'a Column<'a>> {
        let choices = fields
            .iter()
            .filter_map(|field| self.fields.get(field)?.settled());
        choices.flat_map(|choice| choice.columns.clone()).collect()
    }

    /// The columns of `kind` that hold something and that no field has.
    fn free(&self, kind: Kind) -> impl Iterator<Item = &'a Column<'a>> + use<'a> {
        let taken = self.columns_of(Field::ALL);
        self.columns.iter().filter(move |column| {
            column.kind == kind
                && column.filled().next().is_some()
                && taken.iter().all(|taken| taken.place != column.place)
        })
    }

    fn named_like(&self, hints: Hints) -> impl Iterator<Item = &'a Column<'a>> + use<'a> {
        self.free(Kind::Other)
            .filter(move |column| column.suggests(hints))
    }

    fn guess(&mut self, field: Field, columns: impl IntoIterator<Item = &'a Column<'a>>) {
        let columns: Vec<_> = columns.into_iter().collect();
        if !columns.is_empty() {
            let line = Line::Guess(Choice::of(columns));
            self.fields.entry(field).or_insert(line);
        }
    }

    fn guess_date(&mut self) {
        let parts: Option<Vec<_>> = ["year", "month", "day"]
            .iter()
            .map(|part| self.columns.iter().find(|column| column.is_named(part)))
            .collect();
        let date = self
            .free(Kind::Date)
            .min_by_key(|column| !column.suggests(DATE));
        self.guess(Field::ServiceDate, date);
        self.guess(Field::ServiceDate, parts.into_iter().flatten());
    }

    /// A trip's id is the column with the most values, and its route one with few.
    fn guess_ids(&mut self) {
        let most_values = |column: &&Column<'_>| Reverse(column.distinct());
        let is_id = |column: &&Column<'_>| !column.suggests(DELAY) && !column.suggests("time zeit");
        let trip = self.named_like(TRIP).filter(is_id).min_by_key(most_values);
        self.guess(Field::TripId, trip);
        let route = self
            .named_like(ROUTE)
            .min_by_key(|column| !column.suggests("id no nr number name"));
        self.guess(Field::RouteId, route);
        self.guess(Field::RouteId, self.columns_of(&[Field::RouteLabel]));
        self.guess(Field::RouteId, self.named_like("service").next());
        let ends = [ORIGIN, DESTINATION].map(|end| self.named_like(end).next());
        self.guess(Field::RouteId, ends.into_iter().flatten());
        let vehicle = self.named_like(VEHICLE).min_by_key(most_values);
        self.guess(Field::VehiclePlate, vehicle);
        let is_full = |column: &&Column<'_>| {
            column.filled().count() == column.cells.len() && !column.suggests(STOP) && is_id(column)
        };
        let full = self.free(Kind::Other).filter(is_full);
        self.guess(Field::TripId, full.min_by_key(most_values));
        // A column with a name that says something else is no route.
        let is_unnamed = |column: &&Column<'_>| !column.name.contains(char::is_alphabetic);
        let few = self
            .free(Kind::Other)
            .filter(is_full)
            .filter(is_unnamed)
            .min_by_key(|column| (column.distinct() == 1, column.distinct()));
        self.guess(Field::RouteId, few);
    }

    /// There is a row per stop where a trip usually comes more than once, or its stops are numbered. Gives each
    /// row's trip.
    fn guess_stops(&mut self) -> Option<Vec<usize>> {
        self.fields.get(&Field::ServiceDate)?;
        self.fields.get(&Field::TripId)?;
        let key = self.columns_of(&[Field::ServiceDate, Field::TripId, Field::RouteId]);
        let rows = key[0].cells.len();
        let trip_count = group_count(&key, None);
        let is_count = |column: &&Column<'_>| {
            column.distinct() > 1 && column.is_mostly(|cell| number::whole(cell).is_some())
        };
        let sequence = self
            .named_like(SEQUENCE)
            .filter(is_count)
            .find(|&column| 10 * group_count(&key, Some(column)) >= 9 * rows);
        // A loop calls at a stop twice, so it need not tell every row apart.
        let stop = self
            .named_like(STOP)
            .filter(|column| !column.suggests(SEQUENCE) && column.distinct() > 1)
            .min_by_key(|&column| Reverse(group_count(&key, Some(column))));
        // In a file that is sorted by stop or by time, the first rows may have each trip once.
        let is_numbered = sequence.is_some_and(|column| column.suggests(STOP));
        if rows == 0 || (3 * trip_count > 2 * rows && !is_numbered) {
            return None;
        }
        self.guess(Field::StopId, stop);
        self.stops = Some(Stops {
            is_sure: sequence.is_some() || stop.is_some(),
            sequence,
            name: self.named_like(STOP).find(|column| column.suggests("name")),
            ends: marks::of_ends(&Vec::from_iter(self.free(Kind::Other))),
        });
        Some(groups(&key))
    }

    /// Where many trips share a number on one day, it is joined to what tells them apart.
    fn complete_trip_id(&mut self) {
        for column in self.columns.iter().filter(|column| column.suggests(SERIES)) {
            let key = self.columns_of(&[Field::ServiceDate, Field::TripId]);
            let gain = group_count(&key, Some(column)).saturating_sub(group_count(&key, None));
            if gain >= 5.max(column.cells.len() / 50)
                && self.fields.contains_key(&Field::ServiceDate)
                && let Some(Line::Guess(id)) = self.fields.get_mut(&Field::TripId)
            {
                id.columns.insert(0, column);
            }
        }
    }
}
