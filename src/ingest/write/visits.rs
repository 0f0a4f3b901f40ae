//! The tables of visits to stops.

use std::io;
use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::batches::{self, Encoded};
use crate::ingest::ledger::{Ledger, Row};
use crate::ingest::settled::Settled;
use crate::ingest::visits::calls::{Call, Calls};
use crate::ingest::visits::directions;
use crate::model::capability::{STOPS, WHOLE_TRIPS};
use crate::model::flag::Code;
use crate::model::trip::Field;
use crate::model::trip::Status;
use crate::model::visit::{Fault, ID_SPAN, VisitStatus};
use crate::store::derive::visit::Visit;
use crate::store::meta::Meta;
use crate::store::pages::write::{Record, TableWriter};

const TRIPS_PER_TASK: usize = 64;

/// Each call of `row`, with its status.
fn visits<'a>(ledger: &'a Ledger, row: &'a Row) -> impl Iterator<Item = (&'a Call, VisitStatus)> {
    let served_riders = ledger
        .flags_of(row)
        .iter()
        .any(|flag| matches!(flag.code, Code::HandedOver | Code::HeadwayOnly));
    let declared = row
        .declared
        .filter(|&declared| declared != Status::NotInService || !served_riders);
    ledger.calls_of(row).iter().map(move |call| {
        let visit = Visit {
            trip: row.status,
            declared,
            is_repeat: call.is_repeat,
            is_skipped: call.is_skipped,
            has_fault: call.fault.is_some(),
            is_seen: call.passed().is_some(),
        };
        (call, visit.status())
    })
}

/// `stop_visits`, straight to pages.
pub fn write_rows(ledger: &Ledger, table: TableWriter<'_>) -> io::Result<()> {
    if ledger.calls.by_trip.is_empty() {
        return table.finish();
    }
    batches::write(
        table,
        ledger.rows.len(),
        TRIPS_PER_TASK,
        |places, encoded| encode(ledger, places, encoded),
    )
}

fn encode(ledger: &Ledger, places: Range<usize>, encoded: &mut Encoded) -> io::Result<()> {
    let mut calls_at = HashMap::<u32, u32>::default();
    for (row_id, row) in (places.start as i64 + 1..).zip(&ledger.rows[places]) {
        calls_at.clear();
        for (order, (call, status)) in (1..).zip(visits(ledger, row)) {
            if order == ID_SPAN {
                return Err(io::Error::other(
                    "a trip has ten million stop rows. Check its trip_id and service_date columns",
                ));
            }
            let call_no = calls_at.entry(call.stop).or_default();
            *call_no += u32::from(!call.is_repeat || *call_no == 0);
            let record = encoded.start(row_id * ID_SPAN + order);
            record
                .text_or_null(ledger.calls.stop_id(call.stop))
                .integer(*call_no);
            for field in Field::TIMES {
                record.optional(call.time(field));
            }
            record
                .text(status.name())
                .text_or_null(call.fault.map_or("", |fault| fault.name()))
                .text_or_null(call.passed().map_or("", |_| call.evidence.basis().name()))
                .optional(call.is_timepoint)
                .integer(call.is_skipped)
                .integer(call.is_repeat)
                .text(call.role.name())
                .integer(call.is_terminus)
                .integer(row.source)
                .optional(Some(call.line).filter(|&line| line != 0))
                .optional(call.evidence.uncertainty_s());
        }
    }
    Ok(())
}

/// `trip_directions`, likewise.
pub fn write_directions(settled: &Settled, mut table: TableWriter<'_>) -> io::Result<()> {
    if !settled.ledger.calls.by_trip.is_empty() {
        let mut record = Record::default();
        directions::each(&settled.ledger, &settled.kept, |place, direction| {
            table.push(place as i64 + 1, record.start().text(direction))
        })?;
    }
    table.finish()
}

/// The rows of `stops`.
pub fn stops(calls: &Calls) -> Vec<(&str, Option<&str>)> {
    let mut is_visited = vec![false; calls.stops.count() + 1];
    for call in calls.by_trip.values().flatten() {
        is_visited[call.stop as usize] = true;
    }
    let visited = calls
        .stops
        .iter()
        .filter(|&(stop, _)| is_visited[stop as usize] && !calls.stop_id(stop).is_empty());
    let mut stops: Vec<_> = visited
        .map(|(stop, id)| (id, calls.names.get(&stop).map(|name| name.as_str())))
        .collect();
    stops.sort_unstable();
    stops
}

pub fn describe(ledger: &Ledger, meta: &mut Meta) {
    type Counts = [u64; VisitStatus::ALL.len()];
    let count = |mut counts: Counts, row| {
        visits(ledger, row).for_each(|(_, status)| counts[status as usize] += 1);
        counts
    };
    let trips = ledger.calls.by_trip.len();
    let mut counts = Counts::default();
    if trips > 0 {
        let parts = ledger.rows.par_iter().fold(Counts::default, count);
        counts = parts.reduce(Counts::default, |a, b| {
            std::array::from_fn(|status| a[status] + b[status])
        });
    }
    for (status, visits) in VisitStatus::ALL
        .iter()
        .zip(counts)
        .filter(|&(_, visits)| visits > 0)
    {
        meta.set(&format!("{status}_visit_count"), visits);
    }
    let mut calls = ledger.calls.by_trip.values().flatten();
    let has_stops = counts[VisitStatus::Clean as usize] > 0
        || calls.any(|call| call.fault == Some(Fault::HeadwayOnly));
    meta.set_capability(STOPS, has_stops);
    let with_middle = ledger
        .calls
        .by_trip
        .values()
        .filter(|calls| calls.len() > 2);
    meta.set_capability(WHOLE_TRIPS, has_stops && 2 * with_middle.count() > trips);
}
