//! The usual headings of each column of a table of pings, best first. Case and punctuation do not count.

pub const TIME: &[&str] = &[
    "event_timestamp",
    "vehicle.timestamp",
    "timestamp",
    "recorded_at",
    "recorded_at_time",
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
    "vehicle_ref",
    "vehicle.id",
    "device_id",
];
pub const TRIP: &[&str] = &[
    "trip_id_scheduled",
    "vehicle.trip.trip_id",
    "trip.trip_id",
    "trip_id",
    "vehicle.trip.modified_trip.affected_trip_id",
    "trip_id_performed",
    "trip",
];
pub const DATE: &[&str] = &[
    "service_date",
    "vehicle.trip.start_date",
    "trip.start_date",
    "start_date",
];
pub const START: &[&str] = &[
    "vehicle.trip.start_time",
    "trip.start_time",
    "start_time",
    "origin_aimed_departure_time",
];
pub const ROUTE: &[&str] = &[
    "vehicle.trip.route_id",
    "trip.route_id",
    "route_id",
    "line_ref",
];
pub const DIRECTION: &[&str] = &[
    "vehicle.trip.direction_id",
    "trip.direction_id",
    "direction_id",
];
pub const RELATIONSHIP: &[&str] = &[
    "vehicle.trip.schedule_relationship",
    "trip.schedule_relationship",
];
pub const BLOCK: &[&str] = &["block_id", "block_ref", "block", "assignment_id"];
