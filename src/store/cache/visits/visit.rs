//! The rows of sql/stops/each_visit.sql and each_absent.sql, with a number for each text.

use foldhash::HashMap;
use rusqlite::Row;
use serde_json::json;

use crate::model::visit::VisitStatus;
use crate::store::statement::named;

/// The number of a text in [`Texts`].
pub type Text = u32;

#[derive(Default)]
pub struct Texts {
    numbers: HashMap<Box<str>, Text>,
    all: Vec<Box<str>>,
}

impl Texts {
    fn read(&mut self, row: &Row<'_>, column: usize) -> rusqlite::Result<Option<Text>> {
        let Some(text) = row.get_ref(column)?.as_str_or_null()? else {
            return Ok(None);
        };
        if let Some(&number) = self.numbers.get(text) {
            return Ok(Some(number));
        }
        let number = self.all.len() as Text;
        self.numbers.insert(text.into(), number);
        self.all.push(text.into());
        Ok(Some(number))
    }

    pub fn of(&self, number: Option<Text>) -> Option<&str> {
        Some(&self.all[number? as usize])
    }

    /// As the SQL's `key` has it.
    pub fn key(&self, key: Key) -> Option<String> {
        match key {
            Key::Route(route) => self.of(route).map(Into::into),
            Key::Place(at) => {
                Some(json!([self.of(at.direction), self.of(at.stop), at.call_no]).to_string())
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub direction: Option<Text>,
    pub stop: Option<Text>,
    pub call_no: u32,
}

/// A route's visits are summed by place, and the network's by route.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Route(Option<Text>),
    Place(Place),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Start,
    Middle,
    End,
}

impl Position {
    pub const NAMES: [&str; 3] = ["start", "middle", "end"];
}

#[derive(Clone, Copy)]
pub struct Trip {
    pub row_id: i64,
    pub route: Option<Text>,
    pub date: Option<Text>,
    direction: Option<Text>,
}

#[derive(Clone, Copy)]
pub struct Visit {
    pub trip: Trip,
    pub key: Key,
    pub place: Place,
    pub stop_order: i64,
    pub position: Position,
    pub status: VisitStatus,
    /// At the stop and time that were asked for.
    pub is_chosen: bool,
    pub due: Option<i64>,
    pub passed: Option<i64>,
    pub due_in: Option<i64>,
    pub due_out: Option<i64>,
    pub came_in: Option<i64>,
    pub went_out: Option<i64>,
}

impl Visit {
    /// `before` is the trip of the row before, whose texts need not be read again.
    pub fn read(
        row: &Row<'_>,
        before: Option<Trip>,
        texts: &mut Texts,
        is_one_route: bool,
    ) -> rusqlite::Result<Self> {
        let row_id = row.get(0)?;
        let trip = match before.filter(|trip| trip.row_id == row_id) {
            Some(trip) => trip,
            None => Trip {
                row_id,
                route: texts.read(row, 1)?,
                date: texts.read(row, 2)?,
                direction: texts.read(row, 3)?,
            },
        };
        let place = Place {
            direction: trip.direction,
            stop: texts.read(row, 4)?,
            call_no: row.get(5)?,
        };
        Ok(Self {
            trip,
            key: match is_one_route {
                true => Key::Place(place),
                false => Key::Route(trip.route),
            },
            place,
            stop_order: row.get(6)?,
            position: match row.get_ref(7)?.as_bytes()? {
                b"start" => Position::Start,
                b"end" => Position::End,
                _ => Position::Middle,
            },
            status: named(row, 8, VisitStatus::from_name)?,
            is_chosen: row.get(9)?,
            due: row.get(10)?,
            passed: row.get(11)?,
            due_in: row.get(12)?,
            due_out: row.get(13)?,
            came_in: row.get(14)?,
            went_out: row.get(15)?,
        })
    }

    /// `None` unless it is clean.
    pub fn delay_s(&self) -> Option<i64> {
        Some(self.passed? - self.due?).filter(|_| self.status == VisitStatus::Clean)
    }
}

/// A timetabled bus that the export lacks, at one stop.
pub struct Absent {
    pub route: Option<Text>,
    pub date: Option<Text>,
    pub place: Place,
    pub due: i64,
}

impl Absent {
    pub fn read(row: &Row<'_>, texts: &mut Texts) -> rusqlite::Result<Self> {
        Ok(Self {
            route: texts.read(row, 0)?,
            date: texts.read(row, 1)?,
            place: Place {
                direction: texts.read(row, 2)?,
                stop: texts.read(row, 3)?,
                call_no: row.get(4)?,
            },
            due: row.get(5)?,
        })
    }
}
