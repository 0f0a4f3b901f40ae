//! One row of an export that has a row per stop, held until its trip is complete.

use std::sync::LazyLock;

use nonmax::NonMaxU32;

use crate::ingest::layout::raw::{FIELDS, Forecast, RawTrip};
use crate::ingest::row::times::Rough;
use crate::ingest::visits::calls::Call;
use crate::model::flag::Code;
use crate::model::trip::{Field, Status};

#[derive(Debug)]
pub struct StopRow {
    pub call: Call,
    /// These two are as in `StopMarks`.
    pub sequence: u32,
    pub scheduled_sequence: Option<NonMaxU32>,
    /// Dropped once it is sure to be neither end of its trip, which most rows are.
    pub in_full: Option<Box<InFull>>,
}

// Every row of the export is held at once.
const _: () = assert!(size_of::<StopRow>() <= 48);

/// What only a trip's ends, and the stops that were added to it, need.
#[derive(Debug, Default)]
pub struct InFull {
    pub cells: Cells,
    pub is_first: Option<bool>,
    pub is_last: Option<bool>,
    pub is_added: bool,
    pub due_in: Option<Rough>,
    pub due_out: Option<Rough>,
}

/// A [`RawTrip`] in one string.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cells {
    text: Box<str>,
    ends: [u32; FIELDS],
    pub declared: Option<Status>,
    pub forecast: Forecast,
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

impl StopRow {
    /// Empty where it has been dropped.
    pub fn in_full(&self) -> &InFull {
        static NOTHING: LazyLock<InFull> = LazyLock::new(InFull::default);
        self.in_full.as_deref().unwrap_or_else(|| &NOTHING)
    }

    pub fn cell(&self, field: Field) -> &str {
        self.in_full().cells.get(field)
    }

    pub fn due(&self) -> Option<Rough> {
        let InFull {
            due_in, due_out, ..
        } = self.in_full();
        due_in.or(*due_out)
    }
}
