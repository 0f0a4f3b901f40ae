//! The trips as `trips_performed`, a table of the Transit ITS Data Exchange Specification.

use super::cell::{self, Cell, Kind};
use super::target::{Target, Written};
use super::trips::{each_trip, time_kind};
use crate::answer::refusal::Outcome;
use crate::model::flag::Code;
use crate::model::kept::DIRECTION;
use crate::model::trip::Status;
use crate::model::words::count;
use crate::questions::scope::selection::Selection;
use crate::questions::trips::detail::Detail;
use crate::store::dataset::Dataset;

/// All of the specification's, in its order, which its validator asks for.
const FIELDS: [&str; 21] = [
    "service_date",
    "trip_id_performed",
    "vehicle_id",
    "trip_id_scheduled",
    "route_id",
    "route_type",
    "ntd_mode",
    "route_type_agency",
    "shape_id",
    "pattern_id",
    "direction_id",
    "operator_id",
    "block_id",
    "trip_start_stop_id",
    "trip_end_stop_id",
    "schedule_trip_start",
    "schedule_trip_end",
    "actual_trip_start",
    "actual_trip_end",
    "trip_type",
    "schedule_relationship",
];

pub fn write(data: &Dataset, selection: Selection, target: &Target<'_>) -> Outcome<Written> {
    let kind = |name: &str| match name {
        "service_date" => Kind::Date,
        "direction_id" => Kind::Whole,
        _ if name.ends_with("_start") || name.ends_with("_end") => time_kind(data),
        _ => Kind::Text,
    };
    let columns = cell::columns(&FIELDS.map(|name| (name, kind(name))));
    let mut left_out = 0;
    let mut blanked = 0;
    let mut without_vehicle = 0;
    let mut written = each_trip(
        data,
        selection,
        target,
        "trips_performed",
        &columns,
        |trip, sink| {
            if !has_its_own_key(trip) {
                left_out += 1;
                return Ok(false);
            }
            let is_trusted = trip.status != Status::Flagged;
            blanked += u64::from(!is_trusted);
            without_vehicle += u64::from(trip.vehicle_plate.is_none());
            let [due_out, left, due_in, arrived] = trip.moments;
            let is_added = has(trip, Code::UnscheduledTrip);
            let cells = FIELDS.map(|name| match name {
                "service_date" => Cell::date(trip.service_date.as_deref()),
                "trip_id_performed" => Cell::text(trip.trip_id.as_deref()),
                "vehicle_id" => Cell::text(trip.vehicle_plate.as_deref()),
                "route_id" => Cell::text(trip.route_id.as_deref()),
                "direction_id" => Cell::whole(
                    trip.kept_value(DIRECTION)
                        .and_then(|value| value.parse::<u8>().ok())
                        .filter(|&direction| direction <= 1),
                ),
                "schedule_trip_start" => Cell::time(due_out),
                "schedule_trip_end" => Cell::time(due_in),
                "actual_trip_start" if is_trusted => Cell::time(left),
                "actual_trip_end" if is_trusted => Cell::time(arrived),
                "trip_type" if trip.status == Status::NotInService && !is_added => {
                    Cell::Text("Other not in service")
                }
                "trip_type" => Cell::Text("In service"),
                "schedule_relationship" if trip.status == Status::Cancelled => {
                    Cell::Text("Canceled")
                }
                "schedule_relationship" => Cell::Text(if is_added { "Added" } else { "Scheduled" }),
                _ => Cell::Empty,
            });
            sink.row(&cells).map(|()| true)
        },
    )?;
    let remarks = [
        (
            left_out,
            "Left out, as repeated, replaced, contested, or lacking a date or an id",
        ),
        (blanked, "Flagged, and so written without actual times"),
        (
            without_vehicle,
            "Lacking the vehicle_id that TIDES requires",
        ),
    ];
    written.notes.extend(
        remarks
            .into_iter()
            .filter(|(rows, _)| *rows > 0)
            .map(|(rows, what)| format!("{what}: {}.", count(rows, "row"))),
    );
    Ok(written)
}

fn has(trip: &Detail, code: Code) -> bool {
    trip.flags.iter().any(|flag| flag == code.name())
}

/// TIDES has one row for each date and id.
fn has_its_own_key(trip: &Detail) -> bool {
    trip.service_date.is_some()
        && trip.trip_id.is_some()
        && !matches!(trip.status, Status::Duplicate | Status::Superseded)
        && !has(trip, Code::ConflictingTripId)
}
