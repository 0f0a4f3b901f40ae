//! Gives the settled rows to the derivations that the seal check will give them to again.

use crate::ingest::ledger::Row;
use crate::ingest::settled::Settled;
use crate::model::capability::CANCELLATIONS;
use crate::model::flag::Code;
use crate::model::trip::Field;
use crate::store::derive::counts::Counts;
use crate::store::derive::observations::{Observations, Vehicle, Window};
use crate::store::derive::trip::{RouteDay, Trip};
use crate::store::meta::Meta;

pub struct Derived {
    pub counts: Counts,
    pub observations: Observations,
    /// By vehicle number.
    pub overlap_pairs: Vec<i64>,
}

fn time(row: &Row, field: Field) -> Option<u32> {
    row.times[field as usize].map(|time| time.get())
}

impl Settled {
    #[inline]
    pub(super) fn trip(&self, place: usize) -> Trip {
        let row = &self.ledger.rows[place];
        let mut flags = self.ledger.flags_of(row).iter();
        Trip {
            row_id: place as i64 + 1,
            trip_id: row.trip_id.clone(),
            day: row.service_day(),
            route_no: row.route,
            status: row.status,
            arrival_delay_s: row.arrival_delay_s(),
            scheduled_departure: time(row, Field::ScheduledDeparture),
            actual_departure: time(row, Field::ActualDeparture),
            scheduled_arrival: time(row, Field::ScheduledArrival),
            utc_offset_min: row.offset_min.map(|offset| offset.get()),
            vehicle_no: row.vehicle,
            device_no: row.device,
            booked_seats: row.booked_seats.map(|seats| seats.get().into()),
            capacity: row.capacity.map(|seats| seats.get().into()),
            source_id: row.source,
            is_repaired: self.is_repaired(row),
            has_assumed_offset: flags.any(|flag| flag.code == Code::AssumedOffset),
            conflict_group: self.conflict_group(place, row),
            exception_set: self.coverage.set_of(place),
        }
    }

    /// The counts and capabilities go into `meta`.
    pub fn derive(&self, meta: &mut Meta) -> Derived {
        let rows = &self.ledger.rows;
        let mut counts = Counts::new(&self.policy);
        let mut observations = Observations::default();
        let mut places = vec![Vec::new(); self.ledger.vehicles.count() + 1];
        for trip in (0..rows.len()).map(|place| self.trip(place)) {
            counts.add(&trip);
            observations.add(&trip);
            if trip.vehicle_no != 0 {
                places[trip.vehicle_no as usize].push(trip.row_id as u32 - 1);
            }
        }
        let window = |place: u32| {
            let row = &rows[place as usize];
            let times = time(row, Field::ScheduledDeparture)?..time(row, Field::ScheduledArrival)?;
            let route_day = RouteDay {
                route_no: row.route,
                day_no: row.day_no().into(),
            };
            Window::new(row.vehicle, times, route_day, row.status)
        };
        let run = |places: Vec<u32>| {
            let mut windows = Vec::from_iter(places.into_iter().filter_map(window));
            let mut vehicle = Vehicle::default();
            let pairs = vehicle.run(&mut windows, &mut observations);
            vehicle.end_trips_by(i64::MAX, &mut observations);
            pairs
        };
        let overlap_pairs = places.into_iter().map(run).collect();

        for (key, value) in counts.entries() {
            meta.set_optional(&key, value);
        }
        meta.set("exception_count", self.coverage.exceptions.len());
        meta.set("note_count", self.notes.len());
        meta.set("wall_clock", self.wall_clock);
        for (capability, holds) in counts.capabilities() {
            meta.set_capability(capability, holds);
        }
        meta.set_capability(CANCELLATIONS, self.marks_cancellations);
        super::visits::describe(&self.ledger, meta);
        Derived {
            counts,
            observations,
            overlap_pairs,
        }
    }
}
