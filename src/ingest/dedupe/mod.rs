//! Compares rows with each other: duplicates, conflicts and corrections.
//!
//! Every choice is made on the rows' contents before their position, so shuffling an export changes no figure.

mod compare;
mod copies;
mod routes;

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use self::compare::{bus, compare_content, content, preference};
use super::kept::values::Kept;
use super::ledger::{Ledger, Row};
use super::repeats::for_each_group;
use super::visits;
use crate::model::id::{self, compare_folded};
use crate::model::policy::Corrections;
use crate::model::trip::{Field, Status};

/// Each map is by place in the sorted ledger.
#[derive(Debug, Default)]
pub struct Resolution {
    /// A duplicate, and the row that stands for it.
    pub duplicates: Vec<(u32, u32)>,
    /// A superseded row, and the row that replaced it.
    pub corrections: Vec<(u32, u32)>,
    /// A conflicting row, and its group from 1.
    pub conflicts: BTreeMap<u32, u32>,
}

pub fn resolve(ledger: &mut Ledger, kept: &Kept, corrections: Corrections) -> Resolution {
    let mut resolution = under_one_id(ledger, kept, corrections);
    let rows = &mut ledger.rows;
    for &place in resolution.conflicts.keys() {
        rows[place as usize].status = Status::Flagged;
    }
    for &(old, _) in &resolution.corrections {
        rows[old as usize].status = Status::Superseded;
    }
    for &(copy, _) in &resolution.duplicates {
        rows[copy as usize].status = Status::Duplicate;
    }

    let twins = twins_of_replaced(rows, &resolution);
    for &twin in twins.keys() {
        rows[twin as usize].status = Status::Superseded;
    }
    redirect(&mut resolution.corrections, &twins);
    resolution.corrections.extend(twins);

    let renamed = copies::across_ids(ledger, kept, &resolution.conflicts, corrections);
    let rows = &mut ledger.rows;
    for &copy in renamed.keys() {
        rows[copy as usize].status = Status::Duplicate;
    }
    redirect(&mut resolution.duplicates, &renamed);
    redirect(&mut resolution.corrections, &renamed);
    resolution.duplicates.extend(renamed);
    resolution.duplicates.sort_unstable();
    resolution.corrections.sort_unstable();
    resolution
}

/// Where a row that stood for another has itself given way, its successor stands for both.
fn redirect(pairs: &mut [(u32, u32)], successors: &BTreeMap<u32, u32>) {
    for (_, standing) in pairs {
        *standing = successors.get(standing).copied().unwrap_or(*standing);
    }
}

/// Compares the rows that share a date and id.
fn under_one_id(ledger: &Ledger, kept: &Kept, corrections: Corrections) -> Resolution {
    let mut resolution = Resolution::default();
    let mut groups = Vec::new();
    let same_trip = |a: &Row, b: &Row| {
        a.day
            .cmp(&b.day)
            .then_with(|| compare_folded(&a.trip_id, &b.trip_id))
    };
    let trip_hash = |row: &Row| {
        (!row.trip_id.is_empty())
            .then_some(FixedState::default().hash_one((row.day?, id::hash(&row.trip_id))))
    };
    for_each_group(
        &ledger.rows,
        |row| row.day_no().into(),
        trip_hash,
        same_trip,
        |group| {
            routes::for_each_trip(&ledger.rows, group, |trip| {
                groups.extend(resolve_one_trip(
                    ledger,
                    kept,
                    trip,
                    corrections,
                    &mut resolution,
                ));
            });
        },
    );
    groups.sort_unstable();
    for (number, group) in (1..).zip(groups) {
        resolution
            .conflicts
            .extend(group.into_iter().map(|place| (place, number)));
    }
    resolution
}

/// Settles rows that share a date and id, and gives back those left in conflict.
fn resolve_one_trip(
    ledger: &Ledger,
    kept: &Kept,
    group: &mut [u32],
    corrections: Corrections,
    resolution: &mut Resolution,
) -> Option<Vec<u32>> {
    let row = |place: &u32| &ledger.rows[*place as usize];
    group.sort_unstable_by(|a, b| {
        compare_content(ledger, row(a), row(b)).then_with(|| preference(row(a), row(b)))
    });
    let latest = group.iter().map(|place| row(place).source).max();
    let mut standing = Vec::new();
    let mut replaced = Vec::new();
    let first_duplicate = resolution.duplicates.len();
    for copies in group.chunk_by_mut(|a, b| compare_content(ledger, row(a), row(b)).is_eq()) {
        kept.put_best_first(copies, &ledger.rows, corrections);
        visits::status::put_best_first(copies, ledger, corrections);
        resolution
            .duplicates
            .extend(copies[1..].iter().map(|&copy| (copy, copies[0])));
        let stands = corrections == Corrections::Conflict
            || copies.iter().any(|copy| Some(row(copy).source) == latest);
        if stands {
            standing.push(copies[0])
        } else {
            replaced.push(copies[0])
        }
    }
    let mut merged = BTreeMap::new();
    for (copy, fuller) in copies::that_agree(ledger, kept, &mut standing) {
        // A trip that was still running is completed by a later export.
        match copies::arrival(ledger, row(&copy)).is_none()
            && row(&copy).source < row(&fuller).source
        {
            true => resolution.corrections.push((copy, fuller)),
            false => _ = merged.insert(copy, fuller),
        }
    }
    redirect(&mut resolution.duplicates[first_duplicate..], &merged);
    resolution.duplicates.extend(merged);
    standing.sort_unstable();
    resolution
        .corrections
        .extend(replaced.into_iter().map(|old| (old, standing[0])));
    (standing.len() > 1).then_some(standing)
}

/// Clean rows that repeat a replaced one under a different id, each with the replacement. Correcting a trip
/// must not turn its duplicate into a second trip, unless the correction gives it another bus or time.
fn twins_of_replaced(rows: &[Row], resolution: &Resolution) -> BTreeMap<u32, u32> {
    let row = |place: u32| &rows[place as usize];
    let duty = |row: &Row| {
        (
            row.route,
            row.vehicle,
            row.device,
            row.time(Field::ScheduledDeparture),
            row.time(Field::ScheduledArrival),
        )
    };
    let mut replacements = BTreeMap::new();
    for &(old, new) in &resolution.corrections {
        if bus(row(old)).is_some() && duty(row(old)) == duty(row(new)) {
            let lowest = replacements.entry(content(row(old))).or_insert(new);
            *lowest = new.min(*lowest);
        }
    }
    if replacements.is_empty() {
        return BTreeMap::new();
    }
    let clean = (0..)
        .zip(rows)
        .filter(|(_, twin)| twin.status == Status::Clean);
    let mut twins: BTreeMap<u32, u32> = clean
        .filter_map(|(place, twin)| Some((place, *replacements.get(&content(twin))?)))
        .collect();
    // A row that the correcting export still has, it has on purpose.
    twins.retain(|&twin, new| row(twin).source < row(*new).source);
    for (copy, kept) in &resolution.duplicates {
        if twins
            .get(kept)
            .is_some_and(|&new| row(*copy).source >= row(new).source)
        {
            twins.remove(kept);
        }
    }
    twins
}
