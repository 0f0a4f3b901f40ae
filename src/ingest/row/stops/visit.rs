//! One row of an export that has a row per stop, held until its trip is complete.

use crate::ingest::layout::raw::{FIELDS, RawTrip, StopMarks};
use crate::ingest::row::times::Rough;
use crate::ingest::visits::calls::Call;
use crate::model::flag::Code;
use crate::model::trip::{Field, Status};
use std::sync::LazyLock;

#[derive(Debug)]
pub struct Visit {
    pub call: Call,
    pub marks: StopMarks,
    /// Dropped once it is sure to be neither end of its trip, which most rows are.
    pub in_full: Option<Box<InFull>>,
}

#[derive(Debug, Default)]
pub struct InFull {
    pub cells: Cells,
    pub due_in: Option<Rough>,
    pub due_out: Option<Rough>,
}

/// A [`RawTrip`] in one string.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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
            if !field.is_empty() {
                text.push_str(field);
            }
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

/// What the row says in full, or nothing.
impl std::ops::Deref for Visit {
    type Target = InFull;

    fn deref(&self) -> &InFull {
        static NOTHING: LazyLock<InFull> = LazyLock::new(InFull::default);
        self.in_full.as_deref().unwrap_or_else(|| &NOTHING)
    }
}

impl InFull {
    pub fn due(&self) -> Option<Rough> {
        self.due_in.or(self.due_out)
    }
}
