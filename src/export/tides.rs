//! The trips as `trips_performed`, a table of the Transit ITS Data Exchange Specification.

use std::collections::{BTreeMap, BTreeSet};

use super::cell::{self, Cell, Kind};
use super::target::{Target, Written};
use super::trips::{each_trip, time_kind};
use crate::answer::context::{CallOptions, Context, read};
use crate::answer::page::Page;
use crate::answer::refusal::Outcome;
use crate::error::Result;
use crate::model::flag::Code;
use crate::model::id::{fold, squash};
use crate::model::kept::DIRECTION;
use crate::model::trip::{Field, Status};
use crate::model::words::count;
use crate::questions::scope::selection::Selection;
use crate::questions::trips::detail::Detail;
use crate::store::dataset::Dataset;
use crate::store::sql;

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
    let links = read(data, &CallOptions::bulk(), data.policy, Page::WHOLE, links)?.0;
    // A kept column of another export may have one of these names and mean something else.
    let of_tides = data.sources.iter().filter(|source| {
        let id_column = source.notes().columns.remove(&Field::TripId);
        id_column.is_some_and(|column| squash(&column) == squash("trip_id_performed"))
    });
    let of_tides = Vec::from_iter(of_tides.map(|source| source.name.as_str()));
    let mut contested = BTreeSet::new();
    let mut left_out = 0;
    let mut blanked = 0;
    let mut incomplete = 0;
    let mut written = each_trip(
        data,
        selection,
        target,
        "trips_performed",
        &columns,
        |trip, sink| {
            // TIDES has one row for each date and id. To leave out any more would clear a flag.
            let is_contested_again = has(trip, Code::ConflictingTripId)
                && !contested
                    .insert((trip.service_date.clone(), trip.trip_id.as_deref().map(fold)));
            if is_contested_again || matches!(trip.status, Status::Duplicate | Status::Superseded) {
                left_out += 1;
                return Ok(false);
            }
            // A time that is missing casts no doubt on the others.
            let absences = [Code::MissingTimestamp, Code::MissingDeparture].map(Code::name);
            let is_trusted = trip.status != Status::Flagged
                || trip.flags.iter().all(|flag| absences.contains(&&**flag));
            blanked += u64::from(!is_trusted);
            incomplete += u64::from(trip.vehicle_plate.is_none() || trip.service_date.is_none());
            let [due_out, left, due_in, arrived] = trip.moments();
            let is_added = has(trip, Code::UnscheduledTrip);
            let is_set_apart = is_added || has(trip, Code::HandedOver);
            let link = |place: usize| links.get(&trip.row_id)?[place].as_deref();
            let is_of_tides = of_tides.contains(&trip.source.as_str());
            let as_given = |name| trip.kept_value(name).filter(|_| is_of_tides);
            let id = trip
                .trip_id
                .clone()
                .unwrap_or_else(|| format!("row-{}", trip.row_id).into());
            let cells = FIELDS.map(|name| match name {
                "service_date" => Cell::date(trip.service_date.as_deref()),
                "trip_id_performed" => Cell::Text(&id),
                "vehicle_id" => Cell::text(trip.vehicle_plate.as_deref()),
                "trip_id_scheduled" => Cell::text(link(0)),
                "trip_end_stop_id" => Cell::text(link(1)),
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
                _ if as_given(name).is_some() => Cell::text(as_given(name)),
                "trip_type" if trip.status == Status::NotInService && !is_set_apart => {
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
        (left_out, "Left out, as repeated or replaced"),
        (blanked, "Flagged, and so written without actual times"),
        (
            incomplete,
            "Lacking the vehicle_id or the service_date that TIDES requires",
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

/// By row: the scheduled trip, and the last stop.
fn links(cx: &Context<'_>) -> Result<BTreeMap<i64, [Option<String>; 2]>> {
    if !cx.connection.table_exists(None, "trip_links")? {
        return Ok(BTreeMap::new());
    }
    let links = cx.rows(sql!("trips/links.sql"), &[], |row| {
        Ok((row.get(0)?, [row.get(1)?, row.get(2)?]))
    })?;
    Ok(links.into_iter().collect())
}

fn has(trip: &Detail, code: Code) -> bool {
    trip.flags.iter().any(|flag| flag == code.name())
}
