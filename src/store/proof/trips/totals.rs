//! What the rows add up to, against `routes`, `vehicles`, `devices`, `unplaced`, `sources` and `meta`.

use rusqlite::Connection;

use super::look_ups::LookUps;
use super::route_days::check_table;
use crate::model::policy::Policy;
use crate::model::words::quoted;
use crate::store::derive::counts::Counts;
use crate::store::derive::trip::Trip;
use crate::store::proof::mismatch::{Proved, mismatch, require};
use crate::store::proof::scan::{Contents, each_row};

#[derive(Default)]
pub struct Totals {
    counts: Counts,
    /// By number, with rows that have none at 0.
    rows_by_route: Vec<i64>,
    rows_by_vehicle: Vec<i64>,
    rows_by_device: Vec<i64>,
    rows_by_source: Vec<i64>,
}

impl Totals {
    pub fn new(look_ups: &LookUps, policy: &Policy) -> Self {
        Self {
            counts: Counts::new(policy),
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
        self.rows_by_route[trip.route_no as usize] += 1;
        self.rows_by_vehicle[trip.vehicle_no as usize] += 1;
        self.rows_by_device[trip.device_no as usize] += 1;
        self.counts.add(trip);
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
        check_table(connection, "unplaced", "row_count", self.counts.unplaced())?;
        for (key, value) in self.counts.entries() {
            contents.require_meta(&key, value)?;
        }
        for (capability, holds) in self.counts.capabilities() {
            contents.require_capability(capability, holds)?;
        }
        Ok(())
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
}
