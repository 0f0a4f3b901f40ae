//! Sightings as rows and visits, so that all that follows treats them as it does an export's.

use nonmax::NonMaxI16;

use super::gather::Added;
use super::schedule::{Schedule, Stop};
use super::sighting::{Passing, Sighting, Timed};
use crate::error::Result;
use crate::ingest::kept::cells::Cells;
use crate::ingest::ledger::{Flag, Ledger, Link, Row, stored_day, stored_time};
use crate::ingest::row::rules::excuse_times;
use crate::ingest::visits::calls::Call;
use crate::model::day::{Day, time_text};
use crate::model::flag::Code;
use crate::model::id::tidy;
use crate::model::policy::RowPolicy;
use crate::model::trip::{Field, Status};
use crate::model::visit::{Fault, StopRole};

/// An archive has no lines, so its visits are numbered in their place, and a trip has the number of its first.
pub fn ledger(
    source: u16,
    sightings: Vec<Sighting>,
    added: Added,
    schedule: &mut Schedule<'_>,
    policy: &RowPolicy,
) -> Result<Ledger> {
    let mut ledger = Ledger::default();
    let has_directions = sightings
        .iter()
        .any(|sighting| schedule.trip(sighting.journey).direction.is_some());
    ledger.cells = Cells::new(has_directions.then(|| "direction".to_owned()).iter());
    let mut line = 1;
    for sighting in sightings {
        let journey = sighting.journey;
        let stops = schedule.stops(journey)?;
        let trip = schedule.trip(journey);
        let mut calls = Vec::with_capacity(stops.len());
        for (place, (stop, passing)) in stops.iter().zip(&sighting.passings).enumerate() {
            let role = match place {
                0 => StopRole::First,
                _ if place + 1 == stops.len() => StopRole::Last,
                _ => StopRole::Between,
            };
            let untimed = Call {
                stop: ledger.calls.stops.number(&stop.id),
                ..Call::untimed(line + place as u32, role, None)
            };
            calls.push(timed(untimed, journey.due_out, stop, passing, policy));
        }
        let (Some(first), Some(last), Some(last_stop)) =
            (calls.first(), calls.last(), stops.last())
        else {
            continue;
        };
        // Each run of a trip that repeats at a headway needs an id of its own.
        let id = if trip.by_headway {
            format!("{}@{}", trip.id, time_text(journey.start_s)).into()
        } else {
            trip.id.clone()
        };
        let row = Row {
            times: [first.times[0], first.times[1], last.times[2], last.times[3]],
            vehicle: ledger.vehicles.number(&sighting.vehicle),
            offset_min: NonMaxI16::new((schedule.clock.offset_s(journey.due_out) / 60) as i16),
            declared: sighting.is_cancelled.then_some(Status::Cancelled),
            ..bare_row(
                &id,
                ledger.routes.number(&trip.route_id),
                journey.day,
                source,
                line,
            )
        };
        if trip.by_headway {
            ledger.links.insert(
                row.origin(),
                Link {
                    scheduled_trip_id: trip.id.clone(),
                    stop_id: "".into(),
                },
            );
        }
        if !trip.route_label.is_empty() {
            *ledger
                .labels
                .entry((row.route, tidy(&trip.route_label).into()))
                .or_default() += 1;
        }
        let direction = trip
            .direction
            .map(|direction| direction.to_string())
            .unwrap_or_default();
        ledger.cells.push(line, [direction.as_str()].into_iter());
        let mut flags = flags(&row, last, last_stop, schedule, policy);
        line += calls.len() as u32;
        ledger.calls.by_trip.insert(row.origin(), calls);
        ledger.push(row, &mut flags);
    }
    for (line, ((day, id), route)) in (line..).zip(added) {
        let row = Row {
            declared: Some(Status::NotInService),
            ..bare_row(&id, ledger.routes.number(&route), day, source, line)
        };
        ledger.cells.push(line, [""].into_iter());
        ledger.push(
            row,
            &mut vec![Flag::new(Code::UnscheduledTrip, Some(Field::TripId), &id)],
        );
    }
    Ok(ledger)
}

fn bare_row(id: &str, route: u32, day: Day, source: u16, line: u32) -> Row {
    Row {
        trip_id: id.into(),
        times: [None; 4],
        route,
        vehicle: 0,
        device: 0,
        line,
        first_flag: None,
        day: stored_day(day),
        offset_min: None,
        source,
        booked_seats: None,
        capacity: None,
        status: Status::Flagged,
        declared: None,
    }
}

fn timed(mut call: Call, due_out: i64, stop: &Stop, passing: &Passing, policy: &RowPolicy) -> Call {
    let [due_in, due_out] = stop
        .due_s
        .map(|due_s| stored_time(due_out + i64::from(due_s)));
    let stored = |time: Option<Timed>| stored_time(time?.at.into());
    call.times = [
        due_out,
        stored(passing.departure),
        due_in,
        stored(passing.arrival),
    ];
    call.evidence = passing
        .judged(call.role == StopRole::Last)
        .map(|time| time.evidence)
        .unwrap_or_default();
    call.is_terminus = call.role != StopRole::Between;
    call.is_skipped = passing.is_skipped;
    call.fault = match (call.due(), call.passed()) {
        _ if due_in.and(due_out).is_none() => Some(Fault::InvalidTimestamp),
        (Some(due), Some(passed)) if (passed - due).abs() > policy.max_delay_s => {
            Some(Fault::ImplausibleDelay)
        }
        _ => None,
    };
    call
}

fn flags(
    row: &Row,
    last: &Call,
    last_stop: &Stop,
    schedule: &Schedule<'_>,
    policy: &RowPolicy,
) -> Vec<Flag> {
    let of_stop = |code| Some(Flag::new(code, Some(Field::StopId), &last_stop.id));
    let of_arrival = |code, arrived| {
        Some(Flag::new(
            code,
            Some(Field::ActualArrival),
            &schedule.clock.iso(arrived),
        ))
    };
    let left = row
        .time(Field::ActualDeparture)
        .or(row.time(Field::ScheduledDeparture));
    let flag = match (row.time(Field::ActualArrival), row.arrival_delay_s()) {
        (None, _) if row.declared.is_some() => None,
        (None, _) if last.is_skipped => of_stop(Code::ShortOfLastStop),
        (None, _) => of_stop(Code::ArrivalNotSeen),
        (Some(arrived), None) => of_arrival(Code::InvalidTimestamp, arrived),
        (Some(arrived), Some(delay_s)) if delay_s.abs() > policy.max_delay_s => {
            of_arrival(Code::ImplausibleDelay, arrived)
        }
        (Some(arrived), _) if Some(arrived) < left => {
            of_arrival(Code::ArrivalBeforeDeparture, arrived)
        }
        _ => None,
    };
    let mut flags = Vec::from_iter(flag);
    if row.declared.is_some() {
        excuse_times(&mut flags);
    }
    flags
}
