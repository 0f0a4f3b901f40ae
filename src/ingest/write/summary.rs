//! The row counts, dates and capabilities that go into `meta`.

use crate::ingest::ledger::Row;
use crate::ingest::settled::Settled;
use crate::model::capability::{CANCELLATIONS, DEPARTURES, DEVICES, LOAD, SEATS, TRIPS, VEHICLES};
use crate::model::trip::{Field, Status};
use crate::store::meta::Meta;

impl Settled {
    pub fn describe(&self, meta: &mut Meta) {
        let rows = &self.ledger.rows;
        let mut by_status = [0_u64; Status::ALL.len()];
        let mut late = 0_u64;
        let mut repaired = 0_u64;
        let mut first = None;
        let mut last = None;
        let mut last_clean = None;
        for row in rows {
            let day = row.service_day();
            by_status[row.status as usize] += 1;
            repaired += u64::from(self.is_repaired(row));
            first = first.into_iter().chain(day).min();
            last = last.max(day);
            if row.status == Status::Clean {
                late += u64::from(row.arrival_delay_s() >= Some(self.policy.late_from_s().into()));
                last_clean = last_clean.max(day);
            }
        }
        meta.set("rows_read", rows.len());
        Status::ALL
            .iter()
            .for_each(|&status| meta.set(&format!("{status}_count"), by_status[status as usize]));
        meta.set("late_count", late);
        meta.set("repaired_count", repaired);
        meta.set("exception_count", self.coverage.exceptions.len());
        meta.set("note_count", self.notes.len());
        meta.set("wall_clock", self.wall_clock);
        meta.set_optional("first_service_date", first);
        meta.set_optional("last_service_date", last);
        meta.set_optional("last_clean_date", last_clean);

        let any = |test: fn(&Row) -> bool| rows.iter().any(test);
        meta.set_capability(TRIPS, !rows.is_empty());
        meta.set_capability(
            DEPARTURES,
            any(|row| {
                row.between(Field::ScheduledDeparture, Field::ActualDeparture)
                    .is_some()
            }),
        );
        meta.set_capability(VEHICLES, self.ledger.vehicles.count() > 0);
        meta.set_capability(DEVICES, self.ledger.devices.count() > 0);
        meta.set_capability(SEATS, any(|row| row.booked_seats.is_some()));
        meta.set_capability(
            LOAD,
            any(|row| row.booked_seats.and(row.capacity).is_some()),
        );
        meta.set_capability(CANCELLATIONS, self.marks_cancellations);
        super::visits::describe(&self.ledger, meta);
    }
}
