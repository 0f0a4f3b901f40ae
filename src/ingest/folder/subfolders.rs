//! Subfolders: a kept column, and perhaps zones that each have a route 12 of their own.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::{Result, fail};
use crate::ingest::ledger::{Ledger, Row};
use crate::model::named_enum;
use crate::model::words::quoted;

/// The kept column that holds each export's subfolder.
pub const COLUMN: &str = "folder";

named_enum! {
    Subfolders {
        Zones = "zones",
        Together = "together",
    }
}

/// The first name in the path that is more than a year or a date.
pub fn zone(subfolder: &str) -> Option<&str> {
    subfolder
        .split('/')
        .find(|name| name.contains(char::is_alphabetic))
}

/// What tells one zone's service from another's, and not an export from its correction.
fn bus(row: &Row) -> (u32, u32, Option<i64>) {
    match (row.vehicle, row.device) {
        (0, 0) => (0, 0, row.first_scheduled()),
        (0, device) => (0, device, None),
        (vehicle, _) => (vehicle, 0, None),
    }
}

/// Fails where two zones run the same routes on the same days, mostly with no bus in common. `zones` are by source,
/// and the ledger is sorted.
pub fn check_none_clash(ledger: &Ledger, zones: &BTreeMap<u16, String>) -> Result<()> {
    if BTreeSet::from_iter(zones.values()).len() < 2 {
        return Ok(());
    }
    // For each pair: its route-days with no bus in common less those with one, and the first of the former.
    let mut pairs = BTreeMap::<_, (i64, Option<&Row>)>::new();
    for rows in ledger
        .rows
        .chunk_by(|a, b| (a.route, a.day) == (b.route, b.day))
    {
        let first = &rows[0];
        if first.route == 0
            || first.day.is_none()
            || rows.iter().all(|row| row.source == first.source)
        {
            continue;
        }
        let mut buses = BTreeMap::<_, BTreeSet<_>>::new();
        for row in rows {
            if let Some(zone) = zones.get(&row.source) {
                buses.entry(zone).or_default().insert(bus(row));
            }
        }
        for (place, (a, of_a)) in buses.iter().enumerate() {
            for (b, of_b) in buses.iter().skip(place + 1) {
                let (balance, example) = pairs.entry((*a, *b)).or_default();
                let is_apart = of_a.is_disjoint(of_b);
                *balance += if is_apart { 1 } else { -1 };
                *example = example.or(is_apart.then_some(first));
            }
        }
    }
    for ((a, b), (balance, example)) in pairs {
        if let Some((row, day)) = example
            .filter(|_| balance >= 0)
            .and_then(|row| Some((row, row.service_day()?)))
        {
            fail!(
                "the subfolders {} and {} both hold route {} on {day}, with other buses. Are they zones, each with routes \
                 of its own? If so, pass --subfolders zones. If they share their routes, pass --subfolders together.",
                quoted(a),
                quoted(b),
                quoted(ledger.routes.name(row.route)),
            );
        }
    }
    Ok(())
}
