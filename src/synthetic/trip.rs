//! A made-up trip, and its row in the standard layout.

use std::io::{self, Write};

use crate::model::day::Day;
use crate::model::trip::iso_time;

pub const HEADER: &str = "trip_id,service_date,route_id,route_label,vehicle_plate,device_id,scheduled_departure,\
                      actual_departure,scheduled_arrival,actual_arrival,booked_seats,capacity";
/// India's.
const OFFSET_MIN: i32 = 330;

/// One way for a row to be wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    ArrivesBeforeLeaving,
    ImpossibleClock,
    ArrivalInUtc,
    NoScheduledArrival,
    NeverRan,
}

/// A made-up trip.
#[derive(Debug, Clone)]
pub struct Trip {
    pub trip_id: String,
    pub day: Day,
    pub route: u32,
    pub vehicle: u32,
    /// Seconds after local midnight.
    pub departure_s: i32,
    pub run_s: i32,
    pub departure_delay_s: i32,
    pub arrival_delay_s: i32,
    pub booked_seats: u32,
    pub fault: Option<Fault>,
}

impl Trip {
    /// `more` follows its own cells.
    pub fn write(&self, out: &mut impl Write, more: &str) -> io::Result<()> {
        let time = |seconds: i32| {
            iso_time(
                self.day.midnight_s() + i64::from(seconds - 60 * OFFSET_MIN),
                Some(OFFSET_MIN),
            )
        };
        let leaves_s = self.departure_s + self.departure_delay_s;
        let due_s = self.departure_s + self.run_s;
        let [due_out, mut left, mut due_in, mut arrived] = [
            self.departure_s,
            leaves_s,
            due_s,
            due_s + self.arrival_delay_s,
        ]
        .map(time);
        match self.fault {
            Some(Fault::ArrivesBeforeLeaving) => arrived = time(leaves_s - 1500),
            Some(Fault::ImpossibleClock) => left.replace_range(14..16, "60"),
            Some(Fault::ArrivalInUtc) => arrived.replace_range(19.., "+00:00"),
            Some(Fault::NoScheduledArrival) => due_in.clear(),
            Some(Fault::NeverRan) => [left, arrived] = Default::default(),
            None => {}
        }
        let Self {
            trip_id,
            day,
            route,
            vehicle,
            booked_seats,
            ..
        } = self;
        writeln!(
            out,
            "{trip_id},{day},R-{route:02},Route {route},BUS-{vehicle:04},D-{vehicle},{due_out},{left},{due_in},{arrived},{booked_seats},40{more}"
        )
    }
}

/// Writes `trips` in the standard layout.
pub fn write_export(trips: impl IntoIterator<Item = Trip>, out: impl Write) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 18, out);
    writeln!(out, "{HEADER}")?;
    trips
        .into_iter()
        .try_for_each(|trip| trip.write(&mut out, ""))?;
    out.flush()
}
