//! Ids may restart on each route, so rows that share a date and id can be several trips.

use foldhash::HashMap;

use super::compare::bus;
use crate::ingest::ledger::Row;

/// Calls `visit` with each two or more of `group` that are one trip: those of one route, and those of other routes
/// that have its bus at the same times. A row with no route goes by its schedule.
pub fn for_each_trip(rows: &[Row], group: &mut [u32], mut visit: impl FnMut(&mut [u32])) {
    let row = |place: &u32| &rows[*place as usize];
    // Rows with no route come last.
    group.sort_unstable_by_key(|place| row(place).route.wrapping_sub(1));
    let mut routes = group
        .iter()
        .map(|place| row(place).route)
        .filter(|&route| route != 0);
    let first = routes.next();
    if routes.all(|route| Some(route) == first) {
        return visit(group);
    }

    let mut trips: Vec<Vec<u32>> = Vec::new();
    let mut known = HashMap::default();
    for own in group.chunk_by(|a, b| row(a).route == row(b).route && row(a).route != 0) {
        let clues = own.iter().map(row).flat_map(|row| {
            let [due_out, left, due_in, arrived] = row.times;
            let by_bus = [(false, due_out, due_in), (true, left, arrived)].map(|times| {
                bus(row)
                    .filter(|_| times.2.is_some())
                    .map(|bus| (Some(bus), times))
            });
            let by_schedule = due_in.map(|_| (None, (false, due_out, due_in)));
            by_bus.into_iter().chain([by_schedule]).flatten()
        });
        let is_unrouted = row(&own[0]).route == 0;
        let links = clues
            .clone()
            .filter(|(bus, _)| bus.is_some() || is_unrouted);
        let trip = links
            .filter_map(|clue| known.get(&clue).copied())
            .min()
            .unwrap_or(trips.len());
        if trip == trips.len() {
            trips.push(Vec::new());
        }
        trips[trip].extend(own);
        for clue in clues {
            known.entry(clue).or_insert(trip);
        }
    }
    trips
        .iter_mut()
        .filter(|trip| trip.len() > 1)
        .for_each(|trip| visit(trip));
}
