//! What two rows are compared by.

use std::cmp::Ordering;

use crate::ingest::ledger::{Ledger, Row};
use crate::model::flag::Code;
use crate::model::id::natural_order;
use crate::model::trip::Field;

/// What makes two readable rows the very same.
pub fn content(row: &Row) -> impl Ord + std::hash::Hash {
    (
        row.route,
        row.times,
        row.vehicle,
        row.device,
        row.booked_seats.map(|seats| seats.get()),
        row.declared,
    )
}

/// The text of each time that could not be read.
pub fn unreadable<'a>(
    ledger: &'a Ledger,
    row: &Row,
) -> impl Iterator<Item = (Option<Field>, &'a str)> + use<'a> {
    let flags = ledger.flags_of(row).iter();
    let of_times = flags.filter(|flag| match flag.code {
        Code::InvalidTimestamp => flag.field.is_some_and(|field| field.is_time()),
        code => code == Code::MalformedRow,
    });
    of_times.map(|flag| (flag.field, flag.text.as_str()))
}

pub fn compare_content(ledger: &Ledger, a: &Row, b: &Row) -> Ordering {
    content(a)
        .cmp(&content(b))
        .then_with(|| unreadable(ledger, a).cmp(unreadable(ledger, b)))
}

/// Of equal rows, the first in this order stays.
pub fn preference(a: &Row, b: &Row) -> Ordering {
    let rest = |row: &Row| {
        (
            row.day,
            row.source,
            row.first_flag.is_some(),
            row.capacity,
            row.offset_min,
            row.line,
        )
    };
    a.status
        .cmp(&b.status)
        .then_with(|| natural_order(&a.trip_id, &b.trip_id))
        .then_with(|| rest(a).cmp(&rest(b)))
}

/// Its vehicle, or else its device. Without either, two buses could be alike.
pub fn bus(row: &Row) -> Option<(u32, u32)> {
    match (row.vehicle, row.device) {
        (0, 0) => None,
        (0, device) => Some((0, device)),
        (vehicle, _) => Some((vehicle, 0)),
    }
}
