//! The service as it ran: each departure's trips, and each bus's trips in order.

use super::floods;
use crate::model::day::Day;
use crate::model::stats::percentile::percentile;

/// A bus that stands longer than this between trips has ended a duty.
const BREAK_S: i64 = 3 * 3600;
/// A bus that stands longer than this after coming in late is not just being turned.
const LONGEST_TURN_S: i64 = 300;
/// A later start than this is a fault to cure, even where it is usual.
const LATEST_USUAL_START_S: i64 = 120;

/// The trips of one route and direction that are given the same times.
pub struct Departure {
    pub route: usize,
    pub direction: Option<String>,
    /// From the midnight that begins its service date, so it may pass 1,440.
    pub minute: i64,
    pub run_s: i64,
    /// The days on which it is still due, as bits from Monday up. 0 where it has left the timetable.
    pub weekdays: u8,
    /// Places in [`Service::trips`].
    pub trips: Vec<usize>,
}

/// One that was not cancelled.
pub struct Trip {
    pub row_id: i64,
    pub departure: usize,
    pub day: Day,
    pub bus: Option<u32>,
    pub due_out: i64,
    pub due_in: i64,
    pub left_late_s: i64,
    /// `None` where it was not measured.
    pub delay_s: Option<i64>,
    pub is_excused: bool,
    pub is_flooded: bool,
    /// As scheduled, since the trip before it in [`Service::trips`]. `None` unless that is known to be its bus's last.
    pub layover_s: Option<i64>,
}

/// How a route's trips get away when nothing holds them up.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    /// From a late bus's coming in to its leaving again.
    pub turn_s: i64,
    /// After the scheduled time.
    pub start_s: i64,
}

pub struct Service {
    pub departures: Vec<Departure>,
    /// By bus, and then by time.
    pub trips: Vec<Trip>,
    /// Each route's.
    pub habits: Vec<Habits>,
    /// Those that are often due in two places at once, in order.
    pub overlapping_buses: Vec<u32>,
    /// The first day of the later weeks.
    pub test_from: Day,
}

impl Trip {
    /// Its delay, where it shows what the timetable has to allow for.
    pub fn ordinary_delay_s(&self) -> Option<i64> {
        self.delay_s
            .filter(|_| !self.is_excused && !self.is_flooded)
    }

    pub fn follows_closely(&self) -> bool {
        self.layover_s.is_some_and(|layover_s| layover_s < BREAK_S)
    }
}

impl Service {
    pub fn new(
        mut departures: Vec<Departure>,
        mut trips: Vec<Trip>,
        route_count: usize,
        test_from: Day,
    ) -> Self {
        trips.sort_unstable_by_key(|trip| (trip.bus, trip.due_out, trip.row_id));
        let overlapping_buses = link(&mut trips);
        let mut of_route = vec![Vec::new(); route_count];
        for (place, trip) in trips.iter().enumerate() {
            let departure = &mut departures[trip.departure];
            departure.trips.push(place);
            of_route[departure.route].push(place);
        }
        let mut service = Self {
            departures,
            trips,
            habits: Vec::new(),
            overlapping_buses,
            test_from,
        };
        for places in of_route {
            let (earlier, later): (Vec<_>, Vec<_>) =
                places.into_iter().partition(|&at| !service.is_later(at));
            service.mark_floods(&earlier);
            service.mark_floods(&later);
            service.habits.push(service.habits_of(&earlier));
        }
        service
    }

    pub fn is_later(&self, place: usize) -> bool {
        self.trips[place].day >= self.test_from
    }

    /// How long after a trip was due out its bus came in. `None` where that is not known, or is after it left.
    pub fn bus_in_s(&self, place: usize) -> Option<i64> {
        let trip = &self.trips[place];
        let layover_s = trip.layover_s?;
        Some(self.trips[place - 1].delay_s? - layover_s).filter(|&in_s| in_s <= trip.left_late_s)
    }

    /// The trips of a departure that its proposal is made from. One whose bus has just run an unmeasured trip
    /// may have inherited any delay.
    pub fn evidence(&self, departure: usize) -> Vec<usize> {
        let counts = |&place: &usize| {
            let trip = &self.trips[place];
            !self.is_later(place)
                && trip.ordinary_delay_s().is_some()
                && !(trip.follows_closely() && self.trips[place - 1].delay_s.is_none())
        };
        let trips = self.departures[departure].trips.iter().copied();
        trips.filter(counts).collect()
    }

    fn mark_floods(&mut self, places: &[usize]) {
        let trips = places.iter().map(|&place| &self.trips[place]);
        let floods =
            floods::among(trips.filter_map(|trip| Some((trip.day, trip.ordinary_delay_s()?))));
        if !floods.is_empty() {
            for &place in places {
                self.trips[place].is_flooded = floods.contains(&self.trips[place].day);
            }
        }
    }

    fn habits_of(&self, places: &[usize]) -> Habits {
        let (mut turns, mut starts) = (Vec::new(), Vec::new());
        for &place in places {
            let trip = &self.trips[place];
            match self.bus_in_s(place) {
                _ if trip.ordinary_delay_s().is_none() => {}
                Some(in_s @ 0..) => turns.push(trip.left_late_s - in_s),
                Some(in_s) if in_s > -LONGEST_TURN_S => {}
                _ => starts.push(trip.left_late_s),
            }
        }
        let usual = |values| percentile(values, 50).unwrap_or(0);
        Habits {
            turn_s: usual(turns).min(LONGEST_TURN_S),
            start_s: usual(starts).min(LATEST_USUAL_START_S),
        }
    }
}

/// Sets each layover, and gives the buses that overlap on over one trip in twenty. Such a plate is not one bus,
/// and the order of its trips means nothing.
fn link(trips: &mut [Trip]) -> Vec<u32> {
    let mut overlapping = Vec::new();
    for duty in trips.chunk_by_mut(|a, b| a.bus == b.bus) {
        let Some(bus) = duty[0].bus else { continue };
        let pairs = duty.windows(2);
        if 20
            * pairs
                .filter(|pair| pair[0].due_in > pair[1].due_out)
                .count()
            > duty.len()
        {
            overlapping.push(bus);
            continue;
        }
        for place in 1..duty.len() {
            let layover_s = duty[place].due_out - duty[place - 1].due_in;
            duty[place].layover_s = (layover_s >= 0).then_some(layover_s);
        }
    }
    overlapping
}
