//! The usual headings of each column of a table of pings, best first. Case and punctuation do not count.

pub const TIME: &[&str] = &[
    "event_timestamp",
    "vehicle.timestamp",
    "timestamp",
    "recorded_at",
    "gps_time",
    "datetime",
    "time",
];
pub const LATITUDE: &[&str] = &[
    "latitude",
    "vehicle.position.latitude",
    "position.latitude",
    "lat",
];
pub const LONGITUDE: &[&str] = &[
    "longitude",
    "vehicle.position.longitude",
    "position.longitude",
    "lon",
    "lng",
    "long",
];
pub const VEHICLE: &[&str] = &[
    "vehicle.vehicle.id",
    "vehicle_id",
    "vehicle.vehicle.label",
    "vehicle",
    "vehicle_plate",
    "vehicle_no",
    "device_id",
];
pub const TRIP: &[&str] = &[
    "trip_id_scheduled",
    "vehicle.trip.trip_id",
    "trip.trip_id",
    "trip_id",
    "trip_id_performed",
    "trip",
];
pub const DATE: &[&str] = &[
    "service_date",
    "vehicle.trip.start_date",
    "trip.start_date",
    "start_date",
];
pub const START: &[&str] = &["vehicle.trip.start_time", "trip.start_time", "start_time"];
pub const ROUTE: &[&str] = &["vehicle.trip.route_id", "trip.route_id", "route_id"];
pub const DIRECTION: &[&str] = &[
    "vehicle.trip.direction_id",
    "trip.direction_id",
    "direction_id",
];
pub const RELATIONSHIP: &[&str] = &[
    "vehicle.trip.schedule_relationship",
    "trip.schedule_relationship",
];
