//! What a layout takes out of one record, as text.

use std::borrow::Cow;

use nonmax::NonMaxU32;

use crate::ingest::parse::is_null_marker;
use crate::model::flag::Code;
use crate::model::trip::{Field, Status};

pub const FIELDS: usize = Field::ALL.len();

/// One trip's fields as text; empty where the export has nothing.
#[derive(Debug, Clone, Default)]
pub struct RawTrip<'a> {
    pub fields: [Cow<'a, str>; FIELDS],
    pub declared: Option<Status>,
    pub forecast: Forecast,
    /// A flag that the profile or the trip's other stops give it, which its fields do not show.
    pub remark: Option<Code>,
}

/// Which of a row's actual times are no observation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Forecast {
    pub departure: bool,
    pub arrival: bool,
}

impl RawTrip<'_> {
    #[inline]
    pub fn get(&self, field: Field) -> &str {
        &self.fields[field as usize]
    }

    /// Empty for `NA` or a spreadsheet error: trips on unknown buses are not trips on one bus called "NA".
    #[inline]
    pub fn id(&self, field: Field) -> &str {
        let text = self.get(field);
        if is_null_marker(text) || (text.starts_with('#') && text.ends_with(['!', '?'])) {
            ""
        } else {
            text
        }
    }
}

/// What a stop's row says of its place in the trip.
#[derive(Debug, Clone, Copy, Default)]
pub struct StopMarks {
    /// The row's line, where the export has no sequence.
    pub sequence: u32,
    pub scheduled_sequence: Option<NonMaxU32>,
    /// `None` where the export does not say.
    pub is_first: Option<bool>,
    pub is_last: Option<bool>,
    pub is_timepoint: Option<bool>,
    pub is_skipped: bool,
    pub is_added: bool,
}
