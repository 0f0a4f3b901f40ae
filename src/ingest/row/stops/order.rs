//! Puts a trip's stops in order where the export does not number them.

use super::stop_row::{InFull, StopRow};
use crate::model::day::DAY_S;

/// A longer step between two clock times is a step back.
const LONGEST_STEP_S: i64 = 18 * 3600;
/// Rows that are out of order can be put right only in a trip no longer than this.
const LONGEST_SURE_SPAN_S: i64 = 12 * 3600;

/// `rows` come in file order, which stands unless their scheduled times run backwards. Then each gets a new
/// sequence, the same for those that cannot be told apart. Gives whether the trip's ends are sure.
pub fn by_schedule(rows: &mut [StopRow]) -> bool {
    let due = || rows.iter().filter_map(|row| row.due());
    let times: Vec<i64> = due().map(|time| time.seconds).collect();
    // With one date throughout, the export may have kept the service date on times after midnight.
    let is_dated = due().all(|time| time.says_its_day)
        && times
            .array_windows()
            .any(|[a, b]| a.div_euclid(DAY_S) != b.div_euclid(DAY_S));
    let steps = times
        .array_windows()
        .map(|[a, b]| (b - a).rem_euclid(DAY_S));
    let runs_forwards = match is_dated {
        true => times.is_sorted(),
        false => steps.clone().all(|step| step <= LONGEST_STEP_S) && steps.sum::<i64>() < DAY_S,
    };
    if runs_forwards || has_plain_ends(rows) {
        return true;
    }
    let start = if is_dated {
        times.iter().copied().min().unwrap_or(0)
    } else {
        after_longest_gap(&times)
    };
    let into_trip = |seconds: i64| {
        if is_dated {
            seconds - start
        } else {
            (seconds - start).rem_euclid(DAY_S)
        }
    };
    let span = times.iter().map(|&time| into_trip(time)).max().unwrap_or(0);
    // In a tie, a stop with no arrival comes first and one with no departure last. An untimed stop is neither.
    let place = |row: &StopRow| {
        let due = row.due().map_or(span / 2, |time| into_trip(time.seconds));
        let InFull {
            due_in, due_out, ..
        } = row.in_full();
        let due_out = due_out.map_or(i64::MAX, |time| into_trip(time.seconds));
        (due, due_in.is_some(), due_out)
    };
    let ends = |rows: &[StopRow]| [rows.first(), rows.last()].map(|end| end.map(place));
    let as_filed = ends(rows);
    rows.sort_by_key(place);
    for (sequence, tied) in (0..).zip(rows.chunk_by_mut(|a, b| place(a) == place(b))) {
        tied.iter_mut().for_each(|row| row.sequence = sequence);
    }
    span <= LONGEST_SURE_SPAN_S || ends(rows) == as_filed
}

/// Only the first row has no arrival, and only the last no departure.
fn has_plain_ends(rows: &[StopRow]) -> bool {
    let last = rows.len() - 1;
    rows.iter().enumerate().all(|(place, row)| {
        let row = row.in_full();
        row.due_in.is_none() == (place == 0) && row.due_out.is_none() == (place == last)
    })
}

/// On a 24-hour dial, a trip starts where the longest stretch with no stop ends.
fn after_longest_gap(times: &[i64]) -> i64 {
    let mut clocks: Vec<i64> = times.iter().map(|time| time.rem_euclid(DAY_S)).collect();
    clocks.sort_unstable();
    clocks.extend(clocks.first().map(|first| first + DAY_S));
    let longest = clocks.array_windows().max_by_key(|[a, b]| b - a);
    longest.map_or(0, |[_, start]| *start)
}
