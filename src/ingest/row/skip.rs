//! Tells titles, totals and footers from trips. In doubt a line is a trip, and gets flagged: a skipped
//! line is listed, but only a flagged one can make a verdict undetermined.

use crate::ingest::layout::fitted::Layout;
use crate::ingest::layout::raw::RawTrip;
use crate::ingest::ledger::SkipKind;
use crate::ingest::parse::is_total_word;
use crate::ingest::parse::time::{has_clock, time};
use crate::ingest::read::batch::Record;
use crate::model::id::squash;
use crate::model::trip::Field;

#[inline]
pub fn skip_kind(record: Record<'_>, raw: &RawTrip<'_>, layout: &Layout) -> Option<SkipKind> {
    let has_number = |field: Field| raw.get(field).bytes().any(|c| c.is_ascii_digit());
    if [Field::TripId, Field::ScheduledArrival, Field::ActualArrival]
        .into_iter()
        .all(has_number)
        && layout.fits(record)
    {
        return None;
    }
    let Some(first_cell) = record.cells().find(|cell| !cell.is_empty()) else {
        return Some(SkipKind::Empty);
    };
    if layout
        .header
        .iter()
        .enumerate()
        .all(|(column, name)| squash(name) == squash(record.cell(column)))
    {
        return Some(SkipKind::RepeatedHeader);
    }
    // A spreadsheet's subtotal reads "12 Count", and may have that count under the trip ids.
    let is_subtotal = first_cell.split(' ').any(is_total_word)
        && !record.cells().any(has_clock)
        && (!has_number(Field::ServiceDate) || raw.get(Field::ServiceDate) == first_cell);
    let has_route = layout.has_route_column() && !raw.get(Field::RouteId).is_empty();
    // A total has no date.
    let is_dated_trip = || {
        let due = time(raw.get(Field::ScheduledArrival)).filter(|due| due.clock_s.is_some());
        has_route && due.is_some_and(|due| due.date.is_some() || has_number(Field::ServiceDate))
    };
    if is_subtotal || (is_total_word(first_cell) && !has_number(Field::TripId) && !is_dated_trip())
    {
        return Some(SkipKind::NotATrip);
    }
    // Whatever the delimiter, two times on a line make it a trip.
    let parts = record
        .cells()
        .flat_map(|cell| cell.split([',', ';', '\t', '|']));
    let trip_id = raw.get(Field::TripId);
    let is_broken_object = record.open_quote && record.width() == 1 && first_cell.starts_with('{');
    let is_trip = is_broken_object
        || parts.filter(|part| has_clock(part)).count() >= 2
        || (has_number(Field::TripId)
            && (!trip_id.contains(' ') || has_number(Field::ServiceDate)))
        || (layout.fits(record) && Field::TIMES.into_iter().any(has_number))
        || (has_route && has_number(Field::ServiceDate) && !trip_id.contains(' '))
        || (has_route && has_number(Field::RouteId) && layout.fits(record) && !trip_id.is_empty());
    (!is_trip).then_some(SkipKind::NotATrip)
}

/// A line above the header that would pass for a trip below it, as when a sheet was sorted with its header.
pub fn is_misplaced_trip(record: Record<'_>, layout: &Layout) -> bool {
    let raw = layout.extract(record);
    let digits = |field: Field| raw.get(field).bytes().filter(u8::is_ascii_digit).count();
    // A line that numbers the columns has no more than two digits in a cell.
    layout.fits(record)
        && !raw.get(Field::TripId).is_empty()
        && Field::TIMES.into_iter().any(|field| digits(field) > 2)
        && digits(Field::ScheduledArrival) > 0
        && digits(Field::TripId) + digits(Field::ActualArrival) > 0
}

/// A line that holds no trip but has the header's names in other places: a second export, pasted on.
pub fn is_another_header(record: Record<'_>, layout: &Layout) -> bool {
    let names: Vec<String> = layout
        .header
        .iter()
        .map(|name| squash(name))
        .filter(|name| !name.is_empty())
        .collect();
    record
        .cells()
        .filter(|cell| names.contains(&squash(cell)))
        .count()
        >= 3
}
