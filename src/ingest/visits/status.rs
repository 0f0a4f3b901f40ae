//! What comparing trips with each other means for their visits.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::calls::Call;
use crate::ingest::ledger::{Flag, Ledger};
use crate::model::flag::Code;
use crate::model::policy::Corrections;
use crate::model::trip::Status;
use crate::model::visit::Fault;

/// Of copies of one trip, puts first one that has visits: where later wins, the latest that differs.
pub fn put_best_first(copies: &mut [u32], ledger: &Ledger, corrections: Corrections) {
    let row = |place: u32| &ledger.rows[place as usize];
    let calls = |place: u32| ledger.calls_of(row(place));
    let is_like_the_first = |place: &u32| {
        calls(*place).len() == calls(copies[0]).len()
            && calls(*place)
                .iter()
                .zip(calls(copies[0]))
                .all(|(a, b)| a.says_the_same(b))
    };
    if !ledger.calls.by_trip.is_empty() && !copies.iter().all(is_like_the_first) {
        copies.sort_by_key(|&place| {
            let measured = calls(place)
                .iter()
                .filter(|call| call.passed().is_some())
                .count();
            let age = row(place).age(corrections);
            (row(place).status, measured == 0, age, Reverse(measured))
        });
    }
}

/// Flags the visits of trips that cannot be placed, and those that another copy of their trip contradicts.
pub fn flag_by_trip(
    ledger: &mut Ledger,
    conflicts: &BTreeMap<u32, u32>,
    duplicates: &[(u32, u32)],
    corrections: Corrections,
) {
    if ledger.calls.by_trip.is_empty() {
        return;
    }
    flag_unusable(ledger, conflicts);
    if corrections == Corrections::Conflict {
        for &(copy, kept) in duplicates {
            flag_contradicted(ledger, copy, kept);
        }
    }
}

fn flag_unusable(ledger: &mut Ledger, conflicts: &BTreeMap<u32, u32>) {
    use Code::{DateMismatch, MissingId, StopOrderUnsure};
    let is_odd = |flag: &Flag| matches!(flag.code, MissingId | DateMismatch | StopOrderUnsure);
    for place in 0..ledger.rows.len() {
        let row = &ledger.rows[place];
        let is_unusable = row.status == Status::Flagged
            && (row.day.is_none()
                || conflicts.contains_key(&(place as u32))
                || ledger.flags_of(row).iter().any(is_odd));
        if is_unusable {
            for call in ledger.calls.of_mut(row.origin()) {
                call.fault.get_or_insert(Fault::UnusableTrip);
            }
        }
    }
}

fn flag_contradicted(ledger: &mut Ledger, copy: u32, kept: u32) {
    let mut rivals = ledger.calls_of(&ledger.rows[copy as usize]).to_vec();
    rivals.retain(|rival| rival.passed().is_some() && rival.fault.is_none());
    let key = |call: &Call| (call.stop, call.due());
    rivals.sort_by_key(key);
    for call in ledger.calls.of_mut(ledger.rows[kept as usize].origin()) {
        let from = rivals.partition_point(|rival| key(rival) < key(call));
        let to = rivals.partition_point(|rival| key(rival) <= key(call));
        let is_contradicted = from < to
            && rivals[from..to]
                .iter()
                .all(|rival| rival.times != call.times);
        if call.passed().is_some() && is_contradicted {
            call.fault.get_or_insert(Fault::ConflictingCopy);
        }
    }
}
