//! Sightings as rows and visits, so that all that follows treats them as it does an export's.

use nonmax::NonMaxI16;

use super::added::Added;
use super::schedule::{Journey, Schedule, Stop, Trip};
use super::sighting::{Passing, Sighting, Timed};
use crate::error::Result;
use crate::ingest::kept::cells::Cells;
use crate::ingest::ledger::{Flag, Ledger, Link, Row, stored_day, stored_time};
use crate::ingest::row::rules::excuse_times;
use crate::ingest::visits::calls::Call;
use crate::model::day::{Day, time_text};
use crate::model::flag::{Code, RowTimes};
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
    let slots = slots(&sightings, schedule);
    for (sighting, journey) in sightings.into_iter().zip(slots) {
        let is_nominal = schedule.is_nominal(sighting.journey);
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
            let mut call = timed(untimed, journey.due_out, stop, passing, policy);
            if is_nominal && call.passed().is_some() {
                call.fault.get_or_insert(Fault::HeadwayOnly);
            }
            calls.push(call);
        }
        let (Some(first), Some(last), Some(last_stop)) =
            (calls.first(), calls.last(), stops.last())
        else {
            continue;
        };
        // Each run of a trip that repeats at a headway needs an id of its own.
        let id = if trip.by_headway() {
            format!("{}@{}", trip.id, time_text(sighting.journey.start_s)).into()
        } else {
            trip.id.clone()
        };
        let row = Row {
            times: [
                first.times[0],
                first.times[1],
                last.times[2].filter(|_| !is_nominal),
                last.times[3],
            ],
            vehicle: ledger.vehicles.number(&sighting.vehicle),
            offset_min: NonMaxI16::new((schedule.clock.offset_s(journey.due_out) / 60) as i16),
            declared: match is_nominal {
                true => Some(Status::NotInService),
                false => sighting.is_cancelled.then_some(Status::Cancelled),
            },
            ..bare_row(
                &id,
                ledger.routes.number(&trip.route_id),
                journey.day,
                source,
                line,
            )
        };
        if trip.by_headway() {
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
        let mut flags = match is_nominal {
            true => vec![Flag::new(Code::HeadwayOnly, Some(Field::TripId), &id)],
            false => flags(&row, &sighting, last_stop, schedule, policy),
        };
        line += calls.len() as u32;
        ledger.calls.by_trip.insert(row.origin(), calls);
        ledger.push(row, &mut flags);
    }
    for (line, ((day, id), route)) in (line..).zip(added.0) {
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

/// The departure that each sighting is held to. Where only a headway is promised it is a nominal one, so that riders'
/// waits are held against that headway and not against starts that the feed chose.
fn slots(sightings: &[Sighting], schedule: &mut Schedule<'_>) -> Vec<Journey> {
    let mut slots = Vec::with_capacity(sightings.len());
    let kind = |own: &Sighting| {
        (
            own.journey.day,
            own.journey.trip,
            schedule.is_nominal(own.journey),
        )
    };
    let groups = Vec::from_iter(sightings.chunk_by(|a, b| kind(a) == kind(b)));
    for runs in groups {
        let first = runs[0].journey;
        let mut starts_s = Vec::from_iter(runs.iter().map(|run| run.journey.start_s));
        if schedule.is_nominal(first) {
            starts_s = nominal_starts(schedule.trip(first), &starts_s);
        }
        slots.extend(
            starts_s
                .into_iter()
                .map(|start_s| schedule.journey(first.trip, first.day, start_s)),
        );
    }
    slots
}

/// Each run takes the nearest departure. Where the run before has that, either it was late for one that is still free, or
/// this run takes the next.
fn nominal_starts(trip: &Trip, starts_s: &[i64]) -> Vec<i64> {
    /// A longer string of late buses is not looked through.
    const MOST_MOVED: usize = 16;
    let nearest = |start_s: i64| {
        trip.repeat_near(start_s).map_or((start_s, 0), |repeat| {
            (
                repeat.departure_by(start_s + repeat.headway_s / 2),
                repeat.headway_s,
            )
        })
    };
    let previous = |slot_s: i64| {
        let repeat = trip.repeat_near(slot_s - 1);
        repeat.map_or(slot_s, |repeat| repeat.departure_by(slot_s - 1))
    };
    let mut slots_s: Vec<i64> = Vec::with_capacity(starts_s.len());
    for &start_s in starts_s {
        let (own_s, headway_s) = nearest(start_s);
        if slots_s.last() == Some(&own_s) {
            let runs = (0..slots_s.len()).rev().take(MOST_MOVED);
            let first_moved = runs
                .take_while(|&run| starts_s[run] < slots_s[run])
                .find(|&run| {
                    let free_s = previous(slots_s[run]);
                    free_s < slots_s[run]
                        && slots_s[..run]
                            .last()
                            .is_none_or(|&taken_s| taken_s < free_s)
                });
            for slot_s in first_moved.map_or(&mut [][..], |run| &mut slots_s[run..]) {
                *slot_s = previous(*slot_s);
            }
        }
        slots_s.push(match slots_s.last() {
            Some(&before_s) if before_s > own_s + headway_s => before_s,
            Some(&before_s) if before_s >= own_s => nearest(before_s + headway_s).0,
            _ => own_s,
        });
    }
    slots_s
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
    sighting: &Sighting,
    last_stop: &Stop,
    schedule: &Schedule<'_>,
    policy: &RowPolicy,
) -> Vec<Flag> {
    let of_stop = |code| Flag::new(code, Some(Field::StopId), &last_stop.id);
    let of_time = |code, field, at: Option<i64>| {
        Flag::new(
            code,
            Some(field),
            &at.map(|at| schedule.clock.iso(at)).unwrap_or_default(),
        )
    };
    let arrived = row.time(Field::ActualArrival);
    let mut flags = Vec::from_iter(match (arrived, sighting.far_ahead) {
        (None, _) if row.declared.is_some() => None,
        (None, Some(at)) => Some(of_time(
            Code::AheadOfItsTrip,
            Field::ActualDeparture,
            Some(at.into()),
        )),
        (None, _) if sighting.passings.last().is_some_and(|last| last.is_skipped) => {
            Some(of_stop(Code::ShortOfLastStop))
        }
        (None, _) => Some(of_stop(Code::ArrivalNotSeen)),
        _ if row.arrival_delay_s().is_none() => Some(of_time(
            Code::InvalidTimestamp,
            Field::ActualArrival,
            arrived,
        )),
        _ => None,
    });
    let times = RowTimes {
        times: Field::TIMES.map(|field| row.time(field)),
        max_delay_s: policy.max_delay_s,
        is_wall_clock: false,
    };
    times.check(|code, field| flags.push(of_time(code, field, row.time(field))));
    if sighting.is_altered {
        flags.push(Flag::new(
            Code::ReplacedTrip,
            Some(Field::TripId),
            &row.trip_id,
        ));
    }
    if row.declared.is_some() {
        excuse_times(&mut flags);
    }
    flags
}
