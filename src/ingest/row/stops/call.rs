//! A stop row as a visit of its own, judged apart from its trip.

use super::trip::Trip;
use super::visit::Visit;
use crate::ingest::layout::raw::StopMarks;
use crate::ingest::ledger::stored_time;
use crate::ingest::row::times::{Cell, Times};
use crate::ingest::visits::calls::{Call, Calls};
use crate::model::day::DAY_S;
use crate::model::flag::Code;
use crate::model::trip::Field;
use crate::model::visit::{Fault, StopRole};

/// A bare clock time is placed from this long before the stop before it, to 21 hours after.
const EARLY_WINDOW_S: i64 = 3 * 3600;

#[inline]
pub fn judge(times: &Times, marks: &StopMarks, stop: u32, line: u32, max_delay_s: i64) -> Call {
    let mut call = Call {
        times: times.moments.map(|cell| stored_time(cell.value()?.unix_s)),
        stop,
        is_timepoint: marks.is_timepoint,
        is_skipped: marks.is_skipped,
        ..Call::untimed(line, StopRole::Between, None)
    };
    let left = call.time(Field::ActualDeparture);
    let arrived = call.time(Field::ActualArrival);
    let is_far_out = |passed: Option<i64>| {
        passed
            .zip(call.due())
            .is_some_and(|(passed, due)| (passed - due).abs() > max_delay_s)
    };
    call.fault = match () {
        () if times.service_date == Cell::Invalid || times.moments.contains(&Cell::Invalid) => {
            Some(Fault::InvalidTimestamp)
        }
        () if call.due().is_none() => Some(Fault::NoScheduledTime),
        () if is_far_out(left) || is_far_out(arrived) => Some(Fault::ImplausibleDelay),
        () if arrived
            .zip(left)
            .is_some_and(|(arrived, left)| left < arrived) =>
        {
            Some(Fault::LeavesBeforeArriving)
        }
        () => None,
    };
    call
}

/// A trip's calls, with its added stops in their places. The trip must have been put in order.
pub fn in_order(mut trip: Trip, calls: &mut Calls, has_sequence: bool) -> Vec<Call> {
    let ends = [trip.first(), trip.last()].map(|visit| visit.marks.sequence);
    let has_start = !trip.lacks_start && ends[0] != ends[1];
    // A lone row may be of any station, unless it says that it is the last.
    let has_end = trip.finding != Some(Code::ShortOfLastStop)
        && (ends[0] != ends[1] || trip.last().marks.is_last == Some(true));
    let has_bare_clocks = trip.first().due().is_some_and(|due| !due.says_its_day);
    trip.visits.append(&mut trip.added);
    trip.visits.sort_by_key(|visit| visit.marks.sequence);
    let is_one_call = |a: &Visit, b: &Visit| match has_sequence {
        true => a.marks.sequence == b.marks.sequence && a.marks.is_added == b.marks.is_added,
        false => {
            a.call.stop == b.call.stop
                && a.call.due().is_some()
                && a.call.due() == b.call.due()
                && a.call.stop != 0
        }
    };
    trip.visits
        .chunk_by_mut(is_one_call)
        .filter(|rows| rows.len() > 1)
        .for_each(settle_rivals);

    let mut due_before: Option<i64> = None;
    let placed = |Visit {
                      mut call, marks, ..
                  }: Visit| {
        if let Some((before, due)) = due_before.zip(call.due()).filter(|_| has_bare_clocks) {
            let days = (before - EARLY_WINDOW_S - due + DAY_S - 1).div_euclid(DAY_S);
            call.times = Field::TIMES.map(|field| stored_time(call.time(field)? + days * DAY_S));
        }
        due_before = call.due().or(due_before);
        if call.stop == 0 && has_sequence {
            call.stop = calls.numbered_stop(
                marks
                    .scheduled_sequence
                    .map_or(marks.sequence, |place| place.get()),
            );
        }
        call.is_terminus =
            (has_start && marks.sequence == ends[0]) || (has_end && marks.sequence == ends[1]);
        call
    };
    let mut calls: Vec<Call> = trip.visits.into_iter().map(placed).collect();
    calls.shrink_to_fit();
    calls
}

/// Of rows for one call, those that say the same count once. If they disagree, the one that stands is flagged.
fn settle_rivals(rows: &mut [Visit]) {
    let agree = rows.iter().all(|row| row.call.says_the_same(&rows[0].call));
    rows.sort_by_key(|row| row.call.line);
    for (place, row) in rows.iter_mut().enumerate() {
        row.call.is_repeat = place > 0;
        row.call.fault = if agree {
            row.call.fault
        } else {
            Some(Fault::ConflictingVisit)
        };
    }
}
