//! The parts of a trip.

use super::day::{DAY_S, Day, time_text};
use super::named_enum;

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
    let local_s = unix_s + 60 * i64::from(offset_min.unwrap_or(0));
    let clock = time_text(local_s.rem_euclid(DAY_S));
    let day = Day::containing(local_s);
    let offset = offset_min.map(iso_offset).unwrap_or_default();
    format!("{day}T{clock}{offset}")
}

pub fn iso_offset(offset_min: i32) -> String {
    let sign = if offset_min < 0 { '-' } else { '+' };
    format!(
        "{sign}{:02}:{:02}",
        offset_min.abs() / 60,
        offset_min.abs() % 60
    )
}
