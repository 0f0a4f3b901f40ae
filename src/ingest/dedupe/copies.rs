//! Rows that differ, but not in anything that a verdict rests on, and so are one trip.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::num::NonZeroU32;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::compare::{bus, content, preference, unreadable};
use crate::ingest::kept::values::Kept;
use crate::ingest::ledger::{Ledger, Row};
use crate::ingest::repeats::for_each_group;
use crate::model::flag::Code;
use crate::model::id::natural_order;
use crate::model::policy::Corrections;
use crate::model::trip::{Field, Status};

/// With more accounts of one trip than this, its id is no id, and they stay in conflict.
const MOST_ACCOUNTS: usize = 16;

/// Its times, less an arrival at some stop before the last.
fn times(ledger: &Ledger, row: &Row) -> [Option<NonZeroU32>; 4] {
    let mut codes = ledger.flags_of(row).iter().map(|flag| flag.code);
    let [due_out, left, ..] = row.times;
    match codes.any(|code| matches!(code, Code::ShortOfLastStop | Code::MayStopShort)) {
        true => [due_out, left, None, None],
        false => row.times,
    }
}

/// At its last stop.
pub fn arrival(ledger: &Ledger, row: &Row) -> Option<NonZeroU32> {
    times(ledger, row)[Field::ActualArrival as usize]
}

fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.is_none() || b.is_none() || a == b
}

/// Puts first the row that says most, and of those the one that arrived latest against its schedule.
fn put_fullest_first(ledger: &Ledger, kept: &Kept, places: &mut [u32], corrections: Corrections) {
    let row = |place: u32| &ledger.rows[place as usize];
    let rank = |place: u32| {
        let own = row(place);
        (
            own.status == Status::Flagged,
            own.times.iter().filter(|time| time.is_none()).count(),
            bus(own).is_none(),
            own.age(corrections),
            Reverse(own.arrival_delay_s()),
            Reverse(ledger.calls_of(own).len()),
            kept.values_of(place).filter(|&value| value == 0).count(),
        )
    };
    places.sort_unstable_by(|&a, &b| {
        (rank(a).cmp(&rank(b)))
            .then_with(|| kept.values_of(a).cmp(kept.values_of(b)))
            .then_with(|| natural_order(&row(a).trip_id, &row(b).trip_id))
            .then_with(|| content(row(a)).cmp(&content(row(b))))
            .then_with(|| preference(row(a), row(b)))
    });
}

/// Takes out of `accounts`, which share an id, each that contradicts no time of a fuller one, and gives it with that one.
pub fn that_agree(ledger: &Ledger, kept: &Kept, accounts: &mut Vec<u32>) -> Vec<(u32, u32)> {
    let mut merged = Vec::new();
    if !(2..=MOST_ACCOUNTS).contains(&accounts.len()) {
        return merged;
    }
    let adds_nothing = |copy: &Row, fuller: &Row| {
        // A later export may complete a trip that had reached only some of its stops.
        let own = if copy.source < fuller.source {
            times(ledger, copy)
        } else {
            copy.times
        };
        let was_cancelled_since = copy.declared.is_none()
            && fuller.declared == Some(Status::Cancelled)
            && arrival(ledger, copy).is_none();
        (copy.route == fuller.route || copy.route == 0)
            && own.into_iter().zip(fuller.times).all(|(a, b)| agree(a, b))
            && (copy.declared == fuller.declared || was_cancelled_since)
            && unreadable(ledger, copy).eq(unreadable(ledger, fuller))
    };
    put_fullest_first(ledger, kept, accounts, Corrections::Conflict);
    let row = |place: u32| &ledger.rows[place as usize];
    for copy in std::mem::take(accounts) {
        match accounts
            .iter()
            .find(|&&fuller| adds_nothing(row(copy), row(fuller)))
        {
            Some(&fuller) => merged.push((copy, fuller)),
            None => accounts.push(copy),
        }
    }
    merged
}

/// What shows that two rows of one bus, which arrived at the same moment, are one run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Clue {
    /// It also left at the same moment, whatever it was due to do.
    Left(NonZeroU32),
    /// It was due in at the same moment, and no departure time differs.
    DueIn(NonZeroU32),
}

/// Rows that repeat another under a different id, or under none, each with that row. `contested` ones are left alone.
pub fn across_ids(
    ledger: &Ledger,
    kept: &Kept,
    contested: &BTreeMap<u32, u32>,
    corrections: Corrections,
) -> BTreeMap<u32, u32> {
    let arrived = |row: &Row| {
        (
            row.route,
            bus(row),
            row.times[Field::ActualArrival as usize],
        )
    };
    let hash = |row: &Row| {
        let is_of_a_run =
            matches!(row.status, Status::Clean | Status::Flagged) && row.declared.is_none();
        let own @ (_, Some(_), Some(_)) = arrived(row) else {
            return None;
        };
        is_of_a_run.then(|| FixedState::default().hash_one(own))
    };
    let row = |place: u32| &ledger.rows[place as usize];
    let mut renamed = BTreeMap::new();
    let compare = |a: &Row, b: &Row| arrived(a).cmp(&arrived(b));
    let merge = |group: &mut [u32]| {
        put_fullest_first(ledger, kept, group, corrections);
        let mut standing: HashMap<Clue, u32> = HashMap::default();
        for &place in group.iter().filter(|&place| !contested.contains_key(place)) {
            let [due_out, left, due_in, _] = row(place).times;
            // A flagged row's actual times may be a filler that many of its bus's trips share.
            let trusted = left.filter(|_| row(place).status == Status::Clean);
            let clues = [trusted.map(Clue::Left), due_in.map(Clue::DueIn)];
            let repeated = clues.iter().flatten().find_map(|clue| {
                let fuller = *standing.get(clue)?;
                let [its_due_out, its_left, ..] = row(fuller).times;
                let is_the_same = matches!(clue, Clue::Left(_))
                    || agree(left, its_left) && agree(due_out, its_due_out);
                is_the_same.then_some(fuller)
            });
            match repeated {
                Some(fuller) => _ = renamed.insert(place, fuller),
                None => clues
                    .into_iter()
                    .flatten()
                    .for_each(|clue| _ = standing.entry(clue).or_insert(place)),
            }
        }
    };
    for_each_group(&ledger.rows, |row| row.route, hash, compare, merge);
    renamed
}
