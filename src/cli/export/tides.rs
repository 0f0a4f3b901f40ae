//! The trips as `trips_performed`, a table of the Transit ITS Data Exchange Specification.

use super::cell::{self, Cell, Kind};
use super::trips::{each_trip, time_kind};
use super::{Target, Written};
use crate::answer::refusal::Outcome;
use crate::model::flag::Code;
use crate::model::kept::DIRECTION;
use crate::model::trip::Status;
use crate::model::words::count;
use crate::questions::scope::selection::Selection;
use crate::questions::trips::detail::Detail;
use crate::store::dataset::Dataset;

pub fn write(data: &Dataset, selection: Selection, target: &Target<'_>) -> Outcome<Written> {
    let time = time_kind(data);
    let columns = cell::columns(&[
        ("service_date", Kind::Date),
        ("trip_id_performed", Kind::Text),
        ("vehicle_id", Kind::Text),
        ("route_id", Kind::Text),
        ("direction_id", Kind::Whole),
        ("schedule_trip_start", time),
        ("schedule_trip_end", time),
        ("actual_trip_start", time),
        ("actual_trip_end", time),
        ("trip_type", Kind::Text),
        ("schedule_relationship", Kind::Text),
    ]);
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
            let cells = [
                Cell::date(trip.service_date.as_deref()),
                Cell::text(trip.trip_id.as_deref()),
                Cell::text(trip.vehicle_plate.as_deref()),
                Cell::text(trip.route_id.as_deref()),
                Cell::whole(
                    trip.kept_value(DIRECTION)
                        .and_then(|value| value.parse::<u8>().ok())
                        .filter(|&direction| direction <= 1),
                ),
                Cell::time(due_out),
                Cell::time(due_in),
                Cell::time(left.filter(|_| is_trusted)),
                Cell::time(arrived.filter(|_| is_trusted)),
                Cell::Text(if trip.status == Status::NotInService && !is_added {
                    "Other not in service"
                } else {
                    "In service"
                }),
                Cell::Text(match trip.status {
                    Status::Cancelled => "Canceled",
                    _ if is_added => "Added",
                    _ => "Scheduled",
                }),
            ];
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
