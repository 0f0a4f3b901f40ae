//! A stop row as a visit of its own, judged apart from its trip.

use super::stop_row::StopRow;
use super::trip::Trip;
use crate::ingest::layout::raw::StopMarks;
use crate::ingest::ledger::stored_time;
use crate::ingest::row::times::{Cell, EARLY_WINDOW_S, Times};
use crate::ingest::visits::calls::{Call, Calls};
use crate::model::day::DAY_S;
use crate::model::flag::{Code, TOO_EARLY_S};
use crate::model::trip::Field;
use crate::model::visit::{Fault, StopRole};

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
    let is_too_early = |actual: Option<i64>, scheduled: Field| {
        actual
            .zip(call.time(scheduled))
            .is_some_and(|(actual, due)| due - actual > TOO_EARLY_S)
    };
    let is_unreadable =
        times.service_date == Cell::Invalid || times.moments.contains(&Cell::Invalid);
    call.fault = if is_unreadable {
        Some(Fault::InvalidTimestamp)
    } else if call.due().is_none() {
        Some(Fault::NoScheduledTime)
    } else if is_far_out(left)
        || is_far_out(arrived)
        || is_too_early(left, Field::ScheduledDeparture)
        || is_too_early(arrived, Field::ScheduledArrival)
    {
        Some(Fault::ImplausibleDelay)
    } else if left.is_some() && left < arrived {
        Some(Fault::LeavesBeforeArriving)
    } else {
        None
    };
    call
}

/// A trip's calls, with its added stops in their places. The trip must have been put in order.
pub fn in_order(mut trip: Trip, calls: &mut Calls, has_sequence: bool) -> Vec<Call> {
    let first_sequence = trip.first().sequence;
    let last_sequence = trip.last().sequence;
    let is_one_stop = first_sequence == last_sequence;
    let has_start = !trip.lacks_start && !is_one_stop;
    let says_it_is_last = trip.last().in_full().is_last;
    // A last stop that was skipped is still where the trip was due to end.
    let is_cut_off = trip.finding == Some(Code::ShortOfLastStop)
        && (!trip.last().call.is_skipped || says_it_is_last == Some(false));
    // A lone row may be of any station, unless it says that it is the last.
    let has_end = !is_cut_off && (!is_one_stop || says_it_is_last == Some(true));
    let has_bare_clocks = trip.first().due().is_some_and(|due| !due.says_its_day);
    trip.rows.append(&mut trip.added);
    trip.rows.sort_by_key(|row| row.sequence);
    let is_one_call = |a: &StopRow, b: &StopRow| match has_sequence {
        true => a.sequence == b.sequence && a.in_full().is_added == b.in_full().is_added,
        false => {
            a.call.stop == b.call.stop
                && a.call.due().is_some()
                && a.call.due() == b.call.due()
                && a.call.stop != 0
        }
    };
    trip.rows
        .chunk_by_mut(is_one_call)
        .filter(|rows| rows.len() > 1)
        .for_each(|rows| settle_rivals(rows, calls));

    let mut due_before: Option<i64> = None;
    let placed = |row: StopRow| {
        let mut call = row.call;
        let sequence = row.sequence;
        if let Some(due_before) = due_before.filter(|_| has_bare_clocks) {
            move_to_day_of(due_before, &mut call);
        }
        due_before = call.due().or(due_before);
        if call.stop == 0 && has_sequence {
            let scheduled = row.scheduled_sequence;
            call.stop = calls.numbered_stop(scheduled.map_or(sequence, |place| place.get()));
        }
        call.is_terminus =
            (has_start && sequence == first_sequence) || (has_end && sequence == last_sequence);
        call
    };
    let mut calls: Vec<Call> = trip.rows.into_iter().map(placed).collect();
    calls.shrink_to_fit();
    calls
}

/// Moves clock times by whole days to follow the stop before: 00:05 after 23:55 is on the next day.
fn move_to_day_of(due_before: i64, call: &mut Call) {
    if let Some(due) = call.due() {
        let days = (due_before - EARLY_WINDOW_S - due + DAY_S - 1).div_euclid(DAY_S);
        call.times = Field::TIMES.map(|field| stored_time(call.time(field)? + days * DAY_S));
    }
}

/// Of rows for one call, those that say the same count once. If they disagree, the one that stands is flagged.
fn settle_rivals(rows: &mut [StopRow], calls: &Calls) {
    let agree = rows.iter().all(|row| row.call.says_the_same(&rows[0].call));
    rows.sort_by_key(|StopRow { call, .. }| {
        (call.precedence(), calls.stop_id(call.stop), call.line)
    });
    for (place, row) in rows.iter_mut().enumerate() {
        row.call.is_repeat = place > 0;
        if !agree {
            row.call.fault = Some(Fault::ConflictingVisit);
        }
    }
}
