//! One row of an export that has a row per stop, held until its trip is complete.

use crate::ingest::layout::raw::{FIELDS, RawTrip, StopMarks};
use crate::ingest::row::times::Rough;
use crate::model::flag::Code;
use crate::model::trip::{Field, Status};

#[derive(Debug)]
pub struct Visit {
    pub cells: Cells,
    pub line: u32,
    pub marks: StopMarks,
    pub due_in: Option<Rough>,
    pub due_out: Option<Rough>,
}

/// A [`RawTrip`] in one string.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cells {
    text: Box<str>,
    ends: [u32; FIELDS],
    pub declared: Option<Status>,
    pub forecast: [bool; 2],
    pub remark: Option<Code>,
}

impl Cells {
    pub fn new(raw: &RawTrip<'_>) -> Self {
        let mut text = String::with_capacity(raw.fields.iter().map(|field| field.len()).sum());
        let ends = raw.fields.each_ref().map(|field| {
            text.push_str(field);
            text.len() as u32
        });
        Self {
            text: text.into(),
            ends,
            declared: raw.declared,
            forecast: raw.forecast,
            remark: raw.remark,
        }
    }

    pub fn get(&self, field: Field) -> &str {
        let place = field as usize;
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[place] as usize]
    }
}

impl Visit {
    pub fn due(&self) -> Option<Rough> {
        self.due_in.or(self.due_out)
    }
}
