//! What the rows of `trips` add up to, for `meta` and `unplaced`.

use std::collections::BTreeMap;

use super::trip::{RouteDay, Trip};
use crate::model::capability::{Capability, DEPARTURES, DEVICES, LOAD, SEATS, TRIPS, VEHICLES};
use crate::model::day::Day;
use crate::model::policy::Policy;
use crate::model::trip::Status;

#[derive(Default)]
pub struct Counts {
    late_from_s: i64,
    by_status: [u64; Status::ALL.len()],
    unplaced: BTreeMap<RouteDay, i64>,
    late: u64,
    repaired: u64,
    first_day: Option<Day>,
    last_day: Option<Day>,
    last_clean_day: Option<Day>,
    has_departures: bool,
    has_vehicles: bool,
    has_devices: bool,
    has_seats: bool,
    has_load: bool,
}

impl Counts {
    pub fn new(policy: &Policy) -> Self {
        Self {
            late_from_s: policy.late_from_s().into(),
            ..Self::default()
        }
    }

    #[inline]
    pub fn add(&mut self, trip: &Trip) {
        self.by_status[trip.status as usize] += 1;
        if let Some(day) = trip.day {
            self.first_day = Some(self.first_day.map_or(day, |first| first.min(day)));
            self.last_day = self.last_day.max(trip.day);
        }
        if trip.status == Status::Clean {
            self.late += u64::from(trip.arrival_delay_s >= Some(self.late_from_s));
            self.last_clean_day = self.last_clean_day.max(trip.day);
        } else if trip.status == Status::Flagged && (trip.route_no == 0 || trip.day.is_none()) {
            *self.unplaced.entry(trip.route_day()).or_default() += 1;
        }
        self.repaired += u64::from(trip.is_repaired);
        self.has_departures |= trip.departure_delay_s().is_some();
        self.has_seats |= trip.booked_seats.is_some();
        self.has_load |= trip.booked_seats.and(trip.capacity).is_some();
        self.has_vehicles |= trip.vehicle_no != 0;
        self.has_devices |= trip.device_no != 0;
    }

    /// Keys of `meta`. One with no value is absent.
    pub fn entries(&self) -> impl Iterator<Item = (String, Option<String>)> {
        let by_status = Status::ALL
            .iter()
            .map(|status| format!("{status}_count"))
            .zip(self.by_status);
        let counts = std::iter::once(("rows_read".into(), self.by_status.iter().sum()))
            .chain(by_status)
            .chain([
                ("late_count".into(), self.late),
                ("repaired_count".into(), self.repaired),
            ]);
        let days = [
            ("first_service_date", self.first_day),
            ("last_service_date", self.last_day),
            ("last_clean_date", self.last_clean_day),
        ];
        let days = days.map(|(key, day)| (key.into(), day.map(|day| day.to_string())));
        counts
            .map(|(key, count)| (key, Some(count.to_string())))
            .chain(days)
    }

    pub fn capabilities(&self) -> [(Capability, bool); 6] {
        [
            (TRIPS, self.by_status.iter().any(|&rows| rows > 0)),
            (DEPARTURES, self.has_departures),
            (VEHICLES, self.has_vehicles),
            (DEVICES, self.has_devices),
            (SEATS, self.has_seats),
            (LOAD, self.has_load),
        ]
    }

    pub fn unplaced(&self) -> impl Iterator<Item = [i64; 3]> {
        self.unplaced
            .iter()
            .map(|(key, &rows)| [key.route_no.into(), key.day_no.into(), rows])
    }
}
