//! The rules that span several fields, rows or files.

use foldhash::HashSet;

use super::fault::Code;
use super::file::FeedFile;
use super::value::{Ids, Space};
use crate::model::flag::Severity;

pub const STOP: i64 = 0;
pub const STATION: i64 = 1;
const ENTRANCE: i64 = 2;
const BOARDING_AREA: i64 = 4;
/// From this `transfer_type` on, a rule links two trips of one vehicle.
const LINKED_TRIPS: i64 = 4;

/// Also turns `parent_station` into row numbers. A stop with a wrong parent stays, without one.
pub fn stops(stops: &mut FeedFile, ids: &Ids) {
    let kind = |stops: &FeedFile, row| stops["location_type"].at(row);
    for field in ["stop_name", "stop_lat", "stop_lon"] {
        stops.warn_where(|stops, row| {
            (kind(stops, row) <= ENTRANCE && stops[field].get(row).is_none())
                .then_some((Code::MissingValue, field))
        });
    }
    stops.warn_where(|stops, row| {
        let position = ["stop_lat", "stop_lon"].map(|field| stops[field].get(row));
        (position == [Some(0); 2]).then_some((Code::NoPosition, ""))
    });
    let parent = |stops: &FeedFile, row| match stops.text("parent_station", row) {
        "" if kind(stops, row) >= ENTRANCE => Err(Code::MissingValue),
        "" => Ok(None),
        id => {
            let number = ids.number(Space::Stop, id).ok_or(Code::UnknownReference)?;
            let wanted = if kind(stops, row) == BOARDING_AREA {
                STOP
            } else {
                STATION
            };
            let fits = kind(stops, row) != STATION && kind(stops, number as usize - 1) == wanted;
            if fits {
                Ok(Some(number))
            } else {
                Err(Code::WrongReference)
            }
        }
    };
    stops.warn_where(|stops, row| {
        parent(stops, row)
            .err()
            .map(|code| (code, "parent_station"))
    });
    stops.number("parent_station", |stops, row| {
        parent(stops, row).ok().flatten()
    });
}

pub fn routes(routes: &mut FeedFile) {
    routes.warn_where(|routes, row| {
        let name = routes["route_short_name"]
            .get(row)
            .or(routes["route_long_name"].get(row));
        name.is_none()
            .then_some((Code::MissingValue, "route_short_name"))
    });
}

/// With several agencies, each row must say whose it is.
pub fn agency_named(table: &mut FeedFile, agency_count: usize) {
    table.warn_where(|table, row| {
        (agency_count > 1 && table["agency_id"].get(row).is_none())
            .then_some((Code::MissingValue, "agency_id"))
    });
}

pub fn calendar(calendar: &mut FeedFile) {
    calendar.exclude_where(|calendar, row| {
        (calendar["end_date"].at(row) < calendar["start_date"].at(row))
            .then_some((Code::EndsBeforeStart, "end_date"))
    });
}

pub fn frequencies(frequencies: &mut FeedFile) {
    frequencies.exclude_where(|table, row| {
        (table["end_time"].at(row) <= table["start_time"].at(row))
            .then_some((Code::EndsBeforeStart, "end_time"))
    });
    let mut overlapping = Vec::new();
    for trip in frequencies.groups("trip_id") {
        let mut free_from = 0;
        for row in trip {
            if frequencies["start_time"].at(row) < free_from {
                overlapping.push((
                    row,
                    frequencies.fault(row, Code::OverlappingHeadway, "", Severity::Exclude),
                ));
            } else {
                free_from = frequencies["end_time"].at(row);
            }
        }
    }
    frequencies.exclude(overlapping);
}

/// Also gives linked trips the stops that they leave unsaid.
pub fn transfers(
    transfers: &mut FeedFile,
    stops: &FeedFile,
    trips: &FeedFile,
    stop_times: &FeedFile,
) {
    let ends = [
        ("from_stop_id", "from_route_id", "from_trip_id"),
        ("to_stop_id", "to_route_id", "to_trip_id"),
    ];
    let is_link = |transfers: &FeedFile, row| transfers["transfer_type"].at(row) >= LINKED_TRIPS;
    for (end, (stop, route, trip)) in ends.into_iter().enumerate() {
        for row in transfers.rows() {
            let Some(mut calls) = transfers[trip].target(row).map(|trip| trips.range(trip)) else {
                continue;
            };
            let call = if end == 0 {
                calls.next_back()
            } else {
                calls.next()
            };
            if let Some(call) =
                call.filter(|_| is_link(transfers, row) && transfers[stop].get(row).is_none())
            {
                transfers[stop].set(row, stop_times["stop_id"].at(call));
            }
        }
        transfers.exclude_where(|transfers, row| {
            let its_route = transfers[trip]
                .target(row)
                .map(|trip| trips["route_id"].at(trip));
            let widest = if is_link(transfers, row) {
                STOP
            } else {
                STATION
            };
            match transfers[stop].target(row) {
                _ if is_link(transfers, row) && its_route.is_none() => {
                    Some((Code::MissingValue, trip))
                }
                None => Some((Code::MissingValue, stop)),
                Some(place) if stops["location_type"].at(place) > widest => {
                    Some((Code::WrongReference, stop))
                }
                Some(_) => {
                    let routes = its_route.zip(transfers[route].get(row));
                    routes
                        .filter(|(its, named)| its != named)
                        .map(|_| (Code::WrongReference, trip))
                }
            }
        });
    }
}

/// An empty `transfers` allows any number of changes, which a feed that lacks the column may not mean.
pub fn fares(fares: &mut FeedFile) {
    fares.warn_where(|fares, _| {
        (!fares.has_column("transfers")).then_some((Code::MissingColumn, "transfers"))
    });
}

pub fn fare_rules(rules: &mut FeedFile, stops: &FeedFile) {
    let zones: HashSet<&str> = stops.all_texts("zone_id").chain([""]).collect();
    // The rule stays and never applies: without a contains_id row, its fare would apply more widely.
    for field in ["origin_id", "destination_id", "contains_id"] {
        rules.warn_where(|rules, row| {
            (!zones.contains(rules.text(field, row))).then_some((Code::UnknownReference, field))
        });
    }
}
