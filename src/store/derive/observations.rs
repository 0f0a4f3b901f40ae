//! `observations`: a vehicle in two places at once, and shared departure slots. Neither excludes anything.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use foldhash::HashMap;

use super::trip::{RouteDay, Trip};
use crate::model::trip::Status;

#[derive(Default)]
struct Observed {
    overlaps_earlier: i64,
    overlaps_elsewhere: i64,
    shared_slots: i64,
}

#[derive(Default)]
pub struct Observations {
    by_route_day: BTreeMap<RouteDay, Observed>,
    /// The last row's, with its scheduled departure.
    slot: (RouteDay, u32),
    rows_in_slot: u64,
}

impl Observations {
    /// Rows must come in order, which brings those of one slot together.
    #[inline]
    pub fn add(&mut self, trip: &Trip) {
        let is_placed = trip.route_no != 0 && trip.day.is_some();
        let Some(departure) = trip.scheduled_departure.filter(|_| is_placed) else {
            return;
        };
        let slot = (trip.route_day(), departure);
        if slot != self.slot {
            self.slot = slot;
            self.rows_in_slot = 0;
        }
        self.rows_in_slot += 1;
        if self.rows_in_slot == 2 {
            self.on(trip.route_day()).shared_slots += 1;
        }
    }

    fn on(&mut self, route_day: RouteDay) -> &mut Observed {
        self.by_route_day.entry(route_day).or_default()
    }

    /// Once every [`Vehicle`] has run.
    pub fn rows(&self) -> impl Iterator<Item = [i64; 5]> {
        self.by_route_day.iter().map(|(key, seen)| {
            [
                key.route_no.into(),
                key.day_no.into(),
                seen.overlaps_earlier,
                seen.overlaps_elsewhere,
                seen.shared_slots,
            ]
        })
    }
}

/// When a trip is scheduled to have its vehicle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Window {
    start: u32,
    end: u32,
    pub vehicle_no: u32,
    route_day: RouteDay,
    /// It neither repeats another row nor was replaced by one.
    stands: bool,
}

impl Window {
    /// `None` where it takes no time.
    #[inline]
    pub fn new(
        vehicle_no: u32,
        times: Range<u32>,
        route_day: RouteDay,
        status: Status,
    ) -> Option<Self> {
        (!times.is_empty()).then_some(Self {
            start: times.start,
            end: times.end,
            vehicle_no,
            route_day,
            stands: !matches!(status, Status::Duplicate | Status::Superseded),
        })
    }
}

/// One vehicle, as time passes.
#[derive(Default)]
pub struct Vehicle {
    /// The one that ends first is on top.
    under_way: BinaryHeap<Reverse<UnderWay>>,
    standing_under_way: i64,
    /// Trips that have been in `under_way`.
    begun: i64,
    begun_by_route: HashMap<u32, i64>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct UnderWay {
    end: u32,
    window: Window,
    /// [`Vehicle::begun_off`] its route, as it began.
    begun_elsewhere: i64,
}

impl Vehicle {
    /// Begins each of `windows`, which come in order of row, and gives the new overlapping pairs of standing trips.
    /// It counts pairs and never lists them, since they could number billions.
    pub fn run(&mut self, windows: &mut [Window], observations: &mut Observations) -> i64 {
        // The sort is stable, so of two trips that start together the one on the earlier row is the earlier.
        windows.sort_by_key(|window| window.start);
        let mut pairs = 0;
        for (place, &window) in windows.iter().enumerate() {
            self.end_trips_by(window.start.into(), observations);
            let next = windows.get(place + 1);
            if !self.under_way.is_empty() {
                observations.on(window.route_day).overlaps_earlier += self.under_way.len() as i64;
            } else if next.is_some_and(|next| window.end <= next.start) {
                continue;
            }
            if window.stands {
                pairs += self.standing_under_way;
                self.standing_under_way += 1;
            }
            let route_no = window.route_day.route_no;
            self.begun += 1;
            *self.begun_by_route.entry(route_no).or_default() += 1;
            self.under_way.push(Reverse(UnderWay {
                end: window.end,
                window,
                begun_elsewhere: self.begun_off(route_no),
            }));
        }
        pairs
    }

    pub fn is_busy(&self) -> bool {
        !self.under_way.is_empty()
    }

    pub fn end_trips_by(&mut self, time: i64, observations: &mut Observations) {
        while let Some(Reverse(trip)) = self.under_way.peek()
            && i64::from(trip.end) <= time
        {
            let route_day = trip.window.route_day;
            let elsewhere = self.begun_off(route_day.route_no) - trip.begun_elsewhere;
            if elsewhere > 0 {
                observations.on(route_day).overlaps_elsewhere += elsewhere;
            }
            self.standing_under_way -= i64::from(trip.window.stands);
            self.under_way.pop();
        }
    }

    fn begun_off(&self, route_no: u32) -> i64 {
        self.begun - self.begun_by_route.get(&route_no).unwrap_or(&0)
    }
}
