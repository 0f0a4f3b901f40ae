//! Finds the delimiter and the line at which a profile fits.

use super::fitted::Layout;
use super::profile::{EXAMPLES, Profile, RECOGNISED};
use super::unrecognised::{Unrecognised, WouldFit};
use super::values;
use crate::error::Result;
use crate::ingest::parse::time::has_clock;
use crate::ingest::read::batch::{Batch, Record};
use crate::ingest::read::container::{Container, Head};
use crate::ingest::read::format::Format;
use crate::ingest::read::limits::MAX_LINES_ABOVE_HEADER;
use crate::model::trip::Field;

/// How far down to look for a header that is past the limit, to say so.
const MAX_LINES_SEARCHED: usize = 2000;
const CELLS_OF_A_TRIP: usize = Field::REQUIRED.len();

/// A table whose header was recognised.
pub struct Recognised {
    pub part: String,
    pub delimiter: Option<u8>,
    pub header_line: u32,
    pub layout: Layout,
    /// Its first records, header and all.
    pub head: Batch,
}

impl Recognised {
    /// The cells of its first rows.
    pub fn sample(&self) -> Vec<Vec<String>> {
        values::sample(&self.head, self.header_line)
    }

    /// A template has a header, and perhaps a line of totals.
    fn has_rows(&self) -> bool {
        self.head
            .records()
            .filter(|record| record.line > self.header_line)
            .any(|record| {
                let raw = self.layout.extract(record);
                let mut fields = Field::TIMES
                    .into_iter()
                    .chain([Field::TripId, Field::ServiceDate]);
                fields.any(|field| raw.get(field).contains(char::is_numeric))
            })
    }
}

/// A sheet, a file in an archive, or a plain file.
pub struct Part {
    pub name: String,
    pub found: Result<Result<Recognised, Unrecognised>>,
    /// It has rows that are, or look like, trips.
    pub may_hold_trips: bool,
}

impl Part {
    pub fn examine(container: &Container<'_>, name: &str, profiles: &[Profile]) -> Self {
        let mut has_timed_rows = false;
        let recognised = container
            .heads(name)
            .map(|heads| recognise(container, name, heads, profiles));
        let found = match recognised {
            Ok(Ok(table)) => Ok(Ok(table)),
            Ok(Err(heads)) => {
                has_timed_rows = heads.iter().any(|head| is_mostly_timed(&head.records));
                Ok(Err(Unrecognised::among(name, &heads, profiles)))
            }
            Err(error) => Err(error),
        };
        let may_hold_trips = match &found {
            Ok(Ok(table)) => table.has_rows(),
            Ok(Err(Unrecognised { misfit, .. })) => {
                has_timed_rows
                    || (misfit.found >= CELLS_OF_A_TRIP
                        && misfit.missing.len() <= CELLS_OF_A_TRIP / 2)
            }
            // An archive may hold a PDF or a picture beside the export.
            Err(_) => container.format != Format::Zip || is_table_name(name),
        };
        Self {
            name: name.to_owned(),
            found,
            may_hold_trips: may_hold_trips || is_workbook_in_zip(container, name),
        }
    }

    /// [`Self::examine`]'s finding, which the first few lines usually settle.
    pub fn may_hold_trips(container: &Container<'_>, name: &str, profiles: &[Profile]) -> bool {
        recognise(container, name, container.glance(name), profiles)
            .is_ok_and(|table| table.has_rows())
            || Self::examine(container, name, profiles).may_hold_trips
    }

    pub fn is_recognised(&self) -> bool {
        matches!(self.found, Ok(Ok(_)))
    }

    /// Of parts with no trips, the one that the user most likely meant has the most.
    pub fn merit(&self) -> impl Ord + use<> {
        let header = self
            .found
            .as_ref()
            .ok()
            .and_then(|found| found.as_ref().err());
        (
            self.may_hold_trips,
            self.is_recognised(),
            header.map(|header| header.merit),
        )
    }
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| endings.contains(&ending.to_lowercase().as_str()))
}

fn is_table_name(name: &str) -> bool {
    has_ending(
        name,
        &[
            "csv", "tsv", "psv", "txt", "jsonl", "ndjson", "parquet", "gz", "zip",
        ],
    )
}

fn is_workbook_in_zip(container: &Container<'_>, name: &str) -> bool {
    container.format == Format::Zip && has_ending(name, &["xlsx", "xlsm", "xlsb", "xls", "ods"])
}

/// Whether several lines, and at least half, are as wide as a trip and have two clock times.
fn is_mostly_timed(head: &Batch) -> bool {
    let filled = |record: &Record<'_>| record.cells().filter(|cell| !cell.is_empty()).count();
    let (timed, other): (Vec<_>, Vec<_>) = head
        .records()
        .filter(|record| filled(record) > 0)
        .partition(|record| {
            filled(record) >= CELLS_OF_A_TRIP
                && record.cells().filter(|cell| has_clock(cell)).count() >= 2
        });
    timed.len() >= other.len().max(2)
}

/// The delimiter and line at which one of `profiles` first fits, looking no further down than `lines`.
fn first_fit(heads: &[Head], profiles: &[Profile], lines: usize) -> Option<Fit> {
    heads.iter().enumerate().find_map(|(place, head)| {
        let fit = |record: Record<'_>| {
            let layout = profiles
                .iter()
                .find_map(|profile| Layout::bind(profile, record).ok())?;
            Some(Fit {
                place,
                header_line: record.line,
                layout,
            })
        };
        match profiles.iter().all(Profile::has_header) {
            true => head.records.records().take(lines).find_map(fit),
            false => Batch::numbered_header(values::usual_width(&head.records))
                .records()
                .find_map(fit),
        }
    })
}

struct Fit {
    /// Among the heads.
    place: usize,
    header_line: u32,
    layout: Layout,
}

fn recognise(
    container: &Container<'_>,
    part: &str,
    mut heads: Vec<Head>,
    profiles: &[Profile],
) -> Result<Recognised, Vec<Head>> {
    let Some(Fit {
        place,
        header_line,
        mut layout,
    }) = first_fit(&heads, profiles, MAX_LINES_ABOVE_HEADER + 1)
    else {
        return Err(heads);
    };
    let head = heads.swap_remove(place);
    layout.serial_shift_days = container.serial_shift_days();
    Ok(Recognised {
        part: part.to_owned(),
        delimiter: head.delimiter,
        header_line,
        layout,
        head: head.records,
    })
}

/// The header at which one of `profiles` fits. The first few lines usually have it.
pub fn fitting_header(
    container: &Container<'_>,
    part: &str,
    profiles: &[Profile],
) -> Option<Vec<String>> {
    let fit = |heads: Vec<Head>| first_fit(&heads, profiles, MAX_LINES_ABOVE_HEADER + 1);
    let found = fit(container.glance(part)).or_else(|| fit(container.heads(part).ok()?))?;
    Some(found.layout.header)
}

/// What else would fit a table that `profiles` do not, for the message.
pub fn what_would_fit(container: &Container<'_>, part: &str, profiles: &[Profile]) -> WouldFit {
    let heads = container.heads(part).unwrap_or_default();
    let built_in = RECOGNISED
        .iter()
        .chain(EXAMPLES)
        .flat_map(|(name, text)| Profile::parse(text, name));
    WouldFit {
        further_down: first_fit(&heads, profiles, MAX_LINES_SEARCHED).map(|fit| fit.header_line),
        built_in: first_fit(
            &heads,
            &built_in.collect::<Vec<_>>(),
            MAX_LINES_ABOVE_HEADER + 1,
        )
        .map(|fit| fit.layout.profile),
    }
}
