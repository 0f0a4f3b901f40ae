//! What one column's name and values suggest that it holds.

use std::collections::BTreeSet;

use crate::ingest::layout::profile::Encoding;
use crate::ingest::parse::time::{hhmm, is_zero, since_1900, time};
use crate::ingest::parse::{is_null_marker, number};
use crate::model::day::DAY_S;
use crate::model::id::squash;

/// Starts of words in English, German, French, Spanish and Dutch. One of three letters or fewer must be the whole word.
pub type Hints = &'static str;
pub const SCHEDULED: Hints = "sched sch crs plan gepland soll aimed due timetable booked target \
                              theor prevu prévu program gtt sta std";
pub const ACTUAL: Hints = "actual act real reel réel ist obs observ got recorded arrived departed \
                           left werkel ata atd";
/// Such a column may stand where an actual time does, but may hold no observation.
pub const FORECAST: Hints = "prognos predict estim forecast expect eta etd";
pub const ARRIVAL: Hints =
    "arr arriv an ank ankunft ankomst in end finish llegada aankomst sta ata pta";
pub const DEPARTURE: Hints =
    "dep depart départ ab abf abfahrt out left start begin salida vertrek std atd ptd";
pub const DELAY: Hints = "delay late versp retard retraso vertraging deviation";
/// Numbers that are no time of day, though the name may say "time".
const AMOUNT: Hints = "id no nr number seats min mins minute";
/// Nor are these, even when they are written as 00:35.
const DURATION: Hints =
    "elapsed duration durée duración dauer dwell headway travel runtime running fahrzeit";
pub const TRIP: Hints = "trip fahrt run journey course train zug rid rit viaje flight duty";
pub const ROUTE: Hints = "route line linie ligne linea línea lijn ruta";
pub const VEHICLE: Hints =
    "vehicle fahrzeug wagen vehicule véhicule vehiculo voertuig fleet plate tail";
pub const STOP: Hints = "stop halt station location bahnhof arret arrêt parada timepoint";
pub const SEQUENCE: Hints = "seq sequence order ordre orden folge reihen volg";
pub const DATE: Hints = "date day tag datum betriebstag fecha jour dag";
pub const ORIGIN: Hints = "origin origen from von";
pub const DESTINATION: Hints = "dest to nach ziel";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Date,
    Time(Encoding),
    Other,
}

pub struct Column<'a> {
    pub place: usize,
    pub name: &'a str,
    /// One for each sampled row; empty for nothing.
    pub cells: Vec<&'a str>,
    pub kind: Kind,
    /// For a time, each row's seconds after midnight: in UTC if it `is_instant`.
    pub clocks: Vec<Option<i64>>,
    pub is_instant: bool,
    words: Vec<String>,
}

impl<'a> Column<'a> {
    pub fn new(place: usize, name: &'a str, rows: &'a [Vec<String>]) -> Self {
        let cell = |row: &'a Vec<String>| {
            row.get(place)
                .map(String::as_str)
                .filter(|cell| !is_null_marker(cell))
                .unwrap_or("")
        };
        let mut column = Self {
            place,
            name,
            cells: rows.iter().map(cell).collect(),
            kind: Kind::Other,
            clocks: Vec::new(),
            is_instant: false,
            words: words(name),
        };
        column.kind = column.kind_of_values();
        if let Kind::Time(encoding) = column.kind {
            let clocks = column.cells.iter().map(|cell| clock(cell, encoding));
            column.clocks = clocks.collect();
            let has_offset = |cell: &str| time(cell).is_some_and(|at| at.offset_min.is_some());
            column.is_instant = match encoding {
                Encoding::Auto => column.is_mostly(has_offset),
                _ => matches!(encoding, Encoding::EpochSeconds | Encoding::EpochMillis),
            };
        }
        column
    }

    pub fn suggests(&self, hints: Hints) -> bool {
        let starts = |word: &String, hint: &str| {
            if hint.len() > 3 {
                word.starts_with(hint)
            } else {
                word == hint
            }
        };
        hints
            .split(' ')
            .any(|hint| self.words.iter().any(|word| starts(word, hint)))
    }

    pub fn is_named(&self, name: &str) -> bool {
        squash(name) == squash(self.name)
    }

    pub fn filled(&self) -> impl Iterator<Item = &'a str> {
        self.cells.iter().copied().filter(|cell| !cell.is_empty())
    }

    pub fn distinct(&self) -> usize {
        self.filled().collect::<BTreeSet<_>>().len()
    }

    /// Nine in ten, since a few cells may be at fault. A zero may only stand for nothing.
    pub fn is_mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        let passing = self.filled().filter(|cell| test(cell)).count();
        let failing = self.filled().filter(|cell| !test(cell) && !is_zero(cell));
        passing > 0 && passing >= 9 * failing.count()
    }

    /// 1 or -1 where its name says one thing or the opposite.
    pub fn leaning(&self, towards: Hints, away: Hints) -> i32 {
        i32::from(self.suggests(towards)) - i32::from(self.suggests(away))
    }

    pub fn has_dates(&self) -> bool {
        self.is_mostly(|cell| time(cell).is_some_and(|time| time.date.is_some()))
    }

    fn kind_of_values(&self) -> Kind {
        let within = |low: f64, high: f64| {
            self.is_mostly(|cell| {
                number::decimal(cell).is_some_and(|value| (low..high).contains(&value))
            })
        };
        let is_whole = self.is_mostly(|cell| number::whole(cell).is_some());
        let is_timing = [SCHEDULED, ACTUAL, ARRIVAL, DEPARTURE, "time zeit"]
            .iter()
            .any(|hints| self.suggests(hints));
        let is_unnamed = self.words.is_empty();
        // A five-digit id would pass for a spreadsheet's date.
        let is_serial = is_whole && within(0.0, 1e5);
        match () {
            () if self.suggests(DELAY) || self.suggests(DURATION) => Kind::Other,
            () if self.is_mostly(|cell| since_1900(cell).is_some()) => {
                Kind::Time(Encoding::Since1900)
            }
            () if self.has_dates()
                && (!is_serial || self.suggests(DATE))
                && self.is_mostly(|cell| {
                    time(cell).is_some_and(|time| time.clock_s.unwrap_or(0) == 0)
                }) =>
            {
                Kind::Date
            }
            () if !is_whole
                && self.is_mostly(|cell| time(cell).is_some_and(|time| time.clock_s.is_some())) =>
            {
                Kind::Time(Encoding::Auto)
            }
            () if !(is_timing || is_unnamed) || self.suggests(AMOUNT) => Kind::Other,
            () if within(1e9, 4e9) => Kind::Time(Encoding::EpochSeconds),
            () if within(1e12, 4e12) => Kind::Time(Encoding::EpochMillis),
            () if !is_whole || within(0.0, 100.0) => Kind::Other,
            () if self.is_mostly(|cell| hhmm(cell).is_some()) => Kind::Time(Encoding::Hhmm),
            () if within(0.0, 2.0 * DAY_S as f64) => Kind::Time(Encoding::DaySeconds),
            () => Kind::Other,
        }
    }
}

fn clock(cell: &str, encoding: Encoding) -> Option<i64> {
    if is_zero(cell) {
        return None;
    }
    let seconds = match encoding {
        Encoding::Auto => {
            let time = time(cell)?;
            i64::from(time.clock_s?) - 60 * i64::from(time.offset_min.unwrap_or(0))
        }
        Encoding::Hhmm => hhmm(cell)?.clock_s?.into(),
        Encoding::Since1900 => since_1900(cell)?,
        Encoding::EpochMillis => number::duration_s(cell, 0.001)?,
        _ => number::duration_s(cell, 1.0)?,
    };
    Some(seconds.rem_euclid(DAY_S))
}

/// `DueOut_2` has `due` and `out`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}
