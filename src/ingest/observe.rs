//! Things worth knowing that exclude nothing: a vehicle in two places at once, and shared departure slots.

use std::collections::BTreeMap;

use super::ledger::{Ledger, Row};
use crate::model::trip::{Field, Status};

#[derive(Debug, Default, Clone, Copy)]
pub struct Observed {
    pub overlaps_earlier: u64,
    pub overlaps_elsewhere: u64,
    pub shared_slots: u64,
}

#[derive(Debug, Default)]
pub struct Observations {
    /// By route and day number.
    pub by_route_day: BTreeMap<(u32, u16), Observed>,
    /// Overlapping pairs by vehicle number, without the rows that only repeat or were replaced by another.
    pub by_vehicle: Vec<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Window {
    start: u32,
    place: u32,
    end: u32,
}

fn window(place: usize, row: &Row) -> Option<Window> {
    let time = |field: Field| row.times[field as usize].map(|time| time.get());
    let start = time(Field::ScheduledDeparture)?;
    let end = time(Field::ScheduledArrival)?;
    (row.vehicle != 0 && start < end).then_some(Window {
        start,
        place: place as u32,
        end,
    })
}

/// The ledger must be sorted.
pub fn observe(ledger: &Ledger) -> Observations {
    let rows = &ledger.rows;
    let mut found = Observations {
        by_vehicle: vec![0; ledger.vehicles.count() + 1],
        ..Default::default()
    };
    for slot in rows.chunk_by(|a, b| {
        (a.route, a.day, a.first_scheduled()) == (b.route, b.day, b.first_scheduled())
    }) {
        let departures = slot
            .iter()
            .filter(|row| row.time(Field::ScheduledDeparture).is_some());
        if slot.len() > 1 && slot[0].route != 0 && slot[0].day.is_some() && departures.count() > 1 {
            found.of(&slot[0]).shared_slots += 1;
        }
    }

    // Places grouped by vehicle, by counting: four bytes a row.
    let mut starts = vec![0_usize; ledger.vehicles.count() + 2];
    rows.iter()
        .for_each(|row| starts[row.vehicle as usize + 1] += 1);
    (1..starts.len()).for_each(|vehicle| starts[vehicle] += starts[vehicle - 1]);
    let mut places = vec![0_u32; rows.len()];
    let mut next = starts.clone();
    for (place, row) in rows.iter().enumerate() {
        places[next[row.vehicle as usize]] = place as u32;
        next[row.vehicle as usize] += 1;
    }
    let mut windows = Vec::new();
    for vehicle in 1..=ledger.vehicles.count() {
        windows.clear();
        let own = &places[starts[vehicle]..starts[vehicle + 1]];
        windows.extend(
            own.iter()
                .filter_map(|&place| window(place as usize, &rows[place as usize])),
        );
        windows.sort_unstable();
        if windows.array_windows().any(|[a, b]| b.start < a.end) {
            found.count_overlaps(&windows, rows);
            windows.retain(|window| {
                !matches!(
                    rows[window.place as usize].status,
                    Status::Duplicate | Status::Superseded
                )
            });
            found.by_vehicle[vehicle] = overlaps_with_earlier(&windows).sum();
        }
    }
    found
}

/// For each of the sorted `windows`, how many before it it overlaps.
fn overlaps_with_earlier(windows: &[Window]) -> impl Iterator<Item = u64> {
    let mut ends: Vec<u32> = windows.iter().map(|window| window.end).collect();
    ends.sort_unstable();
    windows.iter().enumerate().map(move |(place, window)| {
        (place - ends.partition_point(|&end| end <= window.start)) as u64
    })
}

impl Observations {
    fn of(&mut self, row: &Row) -> &mut Observed {
        self.by_route_day
            .entry((row.route, row.day_no()))
            .or_default()
    }

    /// Counts by search and never lists pairs, which could number billions. `windows` is one vehicle's, sorted.
    fn count_overlaps(&mut self, windows: &[Window], rows: &[Row]) {
        let row = |window: &Window| &rows[window.place as usize];
        let later = |among: &[Window], place: usize| {
            among[place + 1..].partition_point(|other| other.start < among[place].end)
        };
        for (window, earlier) in windows.iter().zip(overlaps_with_earlier(windows)) {
            if earlier > 0 {
                self.of(row(window)).overlaps_earlier += earlier;
            }
        }
        let mut by_route: Vec<(u32, usize)> = windows
            .iter()
            .enumerate()
            .map(|(place, window)| (row(window).route, place))
            .collect();
        by_route.sort_unstable();
        for route in by_route.chunk_by(|a, b| a.0 == b.0) {
            let own: Vec<Window> = route.iter().map(|&(_, place)| windows[place]).collect();
            for (own_place, &(_, place)) in route.iter().enumerate() {
                let elsewhere = (later(windows, place) - later(&own, own_place)) as u64;
                if elsewhere > 0 {
                    self.of(row(&windows[place])).overlaps_elsewhere += elsewhere;
                }
            }
        }
    }
}
