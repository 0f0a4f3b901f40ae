//! The parts of a trip.

use super::day::{DAY_S, Day, push_two_digits};
use super::named_enum;

/// How far from a timetabled run a row or a report that bears its id can still be of it.
pub const SAME_RUN_S: i64 = 3 * 3600;

named_enum! {
    /// What became of a row. Only clean rows enter figures.
    Status {
        Clean = "clean",
        Flagged = "flagged",
        Duplicate = "duplicate",
        Cancelled = "cancelled",
        NotInService = "not_in_service",
        Superseded = "superseded",
    }
}

named_enum! {
    /// A column of the standard layout. The times come first, so that they can index an array.
    Field {
        ScheduledDeparture = "scheduled_departure",
        ActualDeparture = "actual_departure",
        ScheduledArrival = "scheduled_arrival",
        ActualArrival = "actual_arrival",
        TripId = "trip_id",
        ServiceDate = "service_date",
        RouteId = "route_id",
        RouteLabel = "route_label",
        VehiclePlate = "vehicle_plate",
        DeviceId = "device_id",
        BookedSeats = "booked_seats",
        Capacity = "capacity",
ScheduledTripId = "scheduled_trip_id",
StopId = "stop_id",
    }
}

impl Field {
    pub const TIMES: [Self; 4] = [
        Self::ScheduledDeparture,
        Self::ActualDeparture,
        Self::ScheduledArrival,
        Self::ActualArrival,
    ];
    pub const REQUIRED: [Self; 4] = [
        Self::TripId,
        Self::RouteId,
        Self::ScheduledArrival,
        Self::ActualArrival,
    ];

    pub fn is_time(self) -> bool {
        self <= Self::ActualArrival
    }

    pub fn is_arrival(self) -> bool {
        matches!(self, Self::ScheduledArrival | Self::ActualArrival)
    }
}

/// An instant as ISO 8601 at `offset_min`; with no offset, as a wall-clock time.
pub fn iso_time(unix_s: i64, offset_min: Option<i32>) -> String {
    let mut text = String::with_capacity(25);
    push_iso_time(&mut text, unix_s, offset_min);
    text
}

pub fn push_iso_time(text: &mut String, unix_s: i64, offset_min: Option<i32>) {
    let local_s = unix_s + 60 * i64::from(offset_min.unwrap_or(0));
    let clock_s = local_s.rem_euclid(DAY_S);
    Day::containing(local_s).push_to(text);
    push_two_digits(text, "T", clock_s / 3600);
    push_two_digits(text, ":", clock_s / 60 % 60);
    push_two_digits(text, ":", clock_s % 60);
    if let Some(offset_min) = offset_min {
        let size = i64::from(offset_min).abs();
        push_two_digits(text, if offset_min < 0 { "-" } else { "+" }, size / 60);
        push_two_digits(text, ":", size % 60);
    }
}
