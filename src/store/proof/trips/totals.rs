//! What the rows add up to, against `routes`, `vehicles`, `devices`, `unplaced`, `sources` and `meta`.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rusqlite::Connection;

use super::look_ups::LookUps;
use super::observations::RouteDay;
use super::row::Trip;
use crate::model::capability::{DEPARTURES, DEVICES, LOAD, SEATS, TRIPS, VEHICLES};
use crate::model::day::Day;
use crate::model::policy::Policy;
use crate::model::trip::Status;
use crate::model::words::quoted;
use crate::store::proof::mismatch::{Proved, mismatch, require};
use crate::store::proof::scan::{Contents, each_row};

#[derive(Default)]
pub struct Totals {
    late_from_s: i64,
    rows_by_status: [u64; Status::ALL.len()],
    /// By number, with rows that have none at 0.
    rows_by_route: Vec<i64>,
    rows_by_vehicle: Vec<i64>,
    rows_by_device: Vec<i64>,
    rows_by_source: Vec<i64>,
    pub rows_by_exception_set: HashMap<u32, i64>,
    unplaced: BTreeMap<RouteDay, i64>,
    late: u64,
    repaired: u64,
    first_day: Option<Day>,
    last_day: Option<Day>,
    last_clean_day: Option<Day>,
    has_departures: bool,
    has_seats: bool,
    has_load: bool,
}

impl Totals {
    pub fn new(look_ups: &LookUps, policy: &Policy) -> Self {
        Self {
            late_from_s: policy.late_from_s().into(),
            rows_by_route: vec![0; look_ups.routes.count() + 1],
            rows_by_vehicle: vec![0; look_ups.vehicles.count() + 1],
            rows_by_device: vec![0; look_ups.devices.count() + 1],
            ..Self::default()
        }
    }

    #[inline]
    pub fn add(&mut self, trip: &Trip) {
        let source = usize::from(trip.source_id);
        if self.rows_by_source.len() <= source {
            self.rows_by_source.resize(source + 1, 0);
        }
        self.rows_by_source[source] += 1;
        self.rows_by_status[trip.status as usize] += 1;
        self.rows_by_route[trip.route_no as usize] += 1;
        self.rows_by_vehicle[trip.vehicle_no as usize] += 1;
        self.rows_by_device[trip.device_no as usize] += 1;
        if let Some(set) = trip.exception_set {
            *self.rows_by_exception_set.entry(set).or_default() += 1;
        }
        if let Some(day) = trip.day {
            self.first_day = Some(self.first_day.map_or(day, |first| first.min(day)));
            self.last_day = self.last_day.max(trip.day);
        }
        if trip.status == Status::Clean {
            self.late += u64::from(trip.arrival_delay_s >= Some(self.late_from_s));
            self.last_clean_day = self.last_clean_day.max(trip.day);
        } else if trip.status == Status::Flagged && (trip.route_no == 0 || trip.day.is_none()) {
            *self.unplaced.entry(RouteDay::of(trip)).or_default() += 1;
        }
        self.repaired += u64::from(trip.is_repaired);
        self.has_departures |= trip.departure_delay_s().is_some();
        self.has_seats |= trip.booked_seats.is_some();
        self.has_load |= trip.booked_seats.and(trip.capacity).is_some();
    }

    /// The rows must be known to be in order of route.
    pub fn check(
        &self,
        contents: &Contents<'_>,
        connection: &Connection,
        look_ups: &LookUps,
    ) -> Proved {
        self.check_look_ups(look_ups)?;
        self.check_sources(connection)?;
        RouteDay::check_table(connection, "unplaced", "row_count", &self.unplaced, |row| {
            row.get(2)
        })?;
        self.check_meta(contents, look_ups)
    }

    fn check_look_ups(&self, look_ups: &LookUps) -> Proved {
        for (names, row_counts) in [
            (&look_ups.routes, &self.rows_by_route),
            (&look_ups.vehicles, &self.rows_by_vehicle),
            (&look_ups.devices, &self.rows_by_device),
        ] {
            if let Some(unused) = (1..row_counts.len()).find(|&number| row_counts[number] == 0) {
                mismatch!(names.table, "number {unused} is on no row of trips");
            }
        }
        let mut last = self.rows_by_route[0];
        for (route, rows) in look_ups.route_ranges.iter().zip(&self.rows_by_route[1..]) {
            let first = last + 1;
            last += rows;
            require!(
                route.first_row_id == first && route.last_row_id == last,
                "routes",
                "the range of {} is not that of its rows in trips, {first} to {last}",
                quoted(&route.route_id)
            );
        }
        Ok(())
    }

    fn check_sources(&self, connection: &Connection) -> Proved {
        let mut unclaimed: i64 = self.rows_by_source.iter().sum();
        each_row(connection, "sources", "source_id, trip_count", |row| {
            let id: usize = row.get(0)?;
            let stated: i64 = row.get(1)?;
            let rows = self.rows_by_source.get(id).copied().unwrap_or(0);
            require!(
                stated == rows,
                "sources",
                "trip_count of source {id} is {stated}, but the rows give {rows}"
            );
            unclaimed -= rows;
            Ok(())
        })?;
        require!(
            unclaimed == 0,
            "sources",
            "the source of a row of trips is missing"
        );
        Ok(())
    }

    fn check_meta(&self, contents: &Contents<'_>, look_ups: &LookUps) -> Proved {
        let rows: u64 = self.rows_by_status.iter().sum();
        contents.require_meta("rows_read", Some(rows))?;
        for (status, rows) in Status::ALL.iter().zip(self.rows_by_status) {
            contents.require_meta(&format!("{status}_count"), Some(rows))?;
        }
        contents.require_meta("late_count", Some(self.late))?;
        contents.require_meta("repaired_count", Some(self.repaired))?;
        contents.require_meta("first_service_date", self.first_day)?;
        contents.require_meta("last_service_date", self.last_day)?;
        contents.require_meta("last_clean_date", self.last_clean_day)?;
        contents.require_capability(TRIPS, rows > 0)?;
        contents.require_capability(DEPARTURES, self.has_departures)?;
        contents.require_capability(VEHICLES, look_ups.vehicles.count() > 0)?;
        contents.require_capability(DEVICES, look_ups.devices.count() > 0)?;
        contents.require_capability(SEATS, self.has_seats)?;
        contents.require_capability(LOAD, self.has_load)
    }
}
