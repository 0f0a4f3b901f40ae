//! Checks the pairs of trips that one vehicle is scheduled to run at once.
//!
//! That takes each vehicle's trips in order of time, and `trips` is in order of route. To sort them all would take
//! memory in step with the file, so time is cut into periods, and only one period's rows are read and held at once.

use std::ops::Range;

use foldhash::HashMap;

use super::look_ups::LookUps;
use super::row::{Dates, status_named};
use crate::store::derive::observations::{Observations, Vehicle, Window};
use crate::store::derive::trip::{RouteDay, Trip};
use crate::store::pages::read::{Leaf, Values, leaves_holding};
use crate::store::proof::mismatch::{Proved, require};
use crate::store::proof::scan::{Contents, each_batch};

const ROWS_PER_STRETCH: i64 = 64;
/// Far fewer in a debug build, so that the tests' small files cross from one period to the next.
const ROWS_PER_PERIOD: i64 = if cfg!(debug_assertions) {
    1 << 8
} else {
    1 << 18
};

/// Where in `trips` each time is to be found.
#[derive(Default)]
pub struct Stretches(Vec<Stretch>);

/// Neighbouring rows of one route, and the first and last of their scheduled departures.
struct Stretch {
    route_no: u32,
    first_row_id: i64,
    last_row_id: i64,
    earliest: i64,
    latest: i64,
}

impl Stretches {
    /// Rows must come in order.
    #[inline]
    pub fn add(&mut self, trip: &Trip) {
        let Some(start) = trip.scheduled_departure.filter(|_| trip.vehicle_no != 0) else {
            return;
        };
        let start = i64::from(start);
        match self.0.last_mut() {
            Some(stretch)
                if stretch.route_no == trip.route_no
                    && trip.row_id - stretch.first_row_id < ROWS_PER_STRETCH =>
            {
                stretch.last_row_id = trip.row_id;
                stretch.earliest = stretch.earliest.min(start);
                stretch.latest = stretch.latest.max(start);
            }
            _ => self.0.push(Stretch {
                route_no: trip.route_no,
                first_row_id: trip.row_id,
                last_row_id: trip.row_id,
                earliest: start,
                latest: start,
            }),
        }
    }

    /// Spans of time that between them hold every departure, with about as many rows in each.
    fn periods(&self) -> Vec<Range<i64>> {
        let middle = |stretch: &Stretch| stretch.earliest.midpoint(stretch.latest);
        let mut in_time: Vec<&Stretch> = self.0.iter().collect();
        in_time.sort_unstable_by_key(|stretch| middle(stretch));
        let mut bounds = vec![0];
        let mut rows = 0;
        for stretch in in_time {
            if rows >= ROWS_PER_PERIOD {
                bounds.push(middle(stretch));
                rows = 0;
            }
            rows += stretch.last_row_id - stretch.first_row_id + 1;
        }
        bounds.push(i64::MAX);
        bounds.dedup();
        bounds.array_windows().map(|&[from, to]| from..to).collect()
    }

    /// Of all the `leaves` of `trips`, those that may hold a departure in `period`.
    fn leaves_in(&self, period: &Range<i64>, leaves: &[Leaf]) -> Vec<Leaf> {
        let mut wanted = Vec::new();
        let mut taken = 0;
        for stretch in &self.0 {
            if stretch.earliest < period.end && stretch.latest >= period.start {
                let places = leaves_holding(leaves, &(stretch.first_row_id..=stretch.last_row_id));
                wanted.extend(
                    leaves
                        .get(places.start.max(taken)..places.end)
                        .unwrap_or(&[]),
                );
                taken = places.end;
            }
        }
        wanted
    }
}

/// Reads no more of a row than it must. The row has been through [`Trip::read`].
#[inline(always)]
fn read_window(
    values: &mut Values<'_>,
    period: &Range<i64>,
    look_ups: &LookUps,
    dates: &mut Dates,
) -> Option<Window> {
    let row_id = values.integer()?;
    let _trip_id = values.text();
    let date = values.text();
    let route = values.text();
    let status = values.text();
    let _arrival_delay = values.integer();
    let start = values.integer().filter(|start| period.contains(start))?;
    let _actual_departure = values.integer();
    let end = values.integer()?;
    let _actual_arrival = values.integer();
    let _utc_offset = values.integer();
    let vehicle_no = look_ups
        .vehicles
        .number(Some(values.text()?), row_id)
        .ok()?;
    let route_day = RouteDay {
        route_no: look_ups.routes.number(route, row_id).ok()?,
        day_no: date
            .and_then(|text| dates.read(text))
            .map_or(0, |day| day.0),
    };
    Window::new(
        vehicle_no,
        start as u32..end as u32,
        route_day,
        status_named(status?)?,
    )
}

/// Checks `vehicles.overlap_pairs`, and adds the overlaps to `observations`.
pub fn check(
    contents: &Contents<'_>,
    leaves: &[Leaf],
    stretches: &Stretches,
    look_ups: &LookUps,
    observations: &mut Observations,
) -> Proved {
    let mut pairs = vec![0; look_ups.vehicles.count() + 1];
    let mut busy = HashMap::<usize, Vehicle>::default();
    for period in stretches.periods() {
        let mut by_vehicle = vec![Vec::new(); pairs.len()];
        let leaves = stretches.leaves_in(&period, leaves);
        let scan = contents.scan("trips", &leaves, {
            let period = &period;
            let mut dates = Dates::default();
            move |values| Ok(read_window(values, period, look_ups, &mut dates))
        });
        each_batch(scan, |windows| {
            for window in windows.into_iter().flatten() {
                by_vehicle[window.vehicle_no as usize].push(window);
            }
            Ok(())
        })?;
        for (vehicle_no, mut windows) in by_vehicle.into_iter().enumerate() {
            let mut vehicle = busy.remove(&vehicle_no).unwrap_or_default();
            pairs[vehicle_no] += vehicle.run(&mut windows, observations);
            vehicle.end_trips_by(period.end, observations);
            if vehicle.is_busy() {
                busy.insert(vehicle_no, vehicle);
            }
        }
    }
    for (vehicle_no, stated) in (1..).zip(&look_ups.overlap_pairs) {
        require!(
            *stated == pairs[vehicle_no],
            "vehicles",
            "overlap_pairs of number {vehicle_no} is {stated}, but the rows give {}",
            pairs[vehicle_no]
        );
    }
    Ok(())
}
