//! A journey that the planner found, as an answer gives it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::planner::legs::{self, Journey, Ride};
use super::shared::calls::{Call, Service};
use super::shared::punctuality::Punctuality;
use super::shared::routes::spoken_name;
use super::shared::stops::{Stop, StopName, own_clock};
use super::shared::window::Window;
use crate::answer::context::Context;
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::clock::Clock;
use crate::model::mode::Mode;
use crate::model::rounding::minutes;
use crate::model::words::{count, list};

#[derive(Serialize, JsonSchema)]
pub struct Leg {
    /// "ride" or "walk".
    mode: &'static str,
    /// A point's id and name are its coordinates.
    from: StopName,
    to: StopName,
    departure: String,
    arrival: String,
    duration_min: f64,
    /// Since the leg before ended.
    wait_min: f64,
    #[serde(flatten)]
    ride: Option<OnBoard>,
    /// By the stop's own clock, where its zone is not the agency's.
    #[serde(skip_serializing_if = "Option::is_none")]
    departure_at_stop: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arrival_at_stop: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct OnBoard {
    #[serde(flatten)]
    service: Service,
    platform_code: Option<String>,
    /// How many stops on it is.
    stop_count: u32,
    approximate: bool,
    /// The vehicle of the leg before goes on as this trip.
    stays_on_board: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pickup: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    drop_off: Option<&'static str>,
    route_mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    punctuality: Option<Punctuality>,
}

/// Another journey, in brief. Asking again from its departure gives its legs.
#[derive(Serialize, JsonSchema)]
pub struct Alternative {
    departure: String,
    arrival: String,
    duration_min: f64,
    change_count: usize,
    lines: Vec<String>,
    trip_ids: Vec<String>,
}

/// Where a leg starts or ends.
#[derive(Clone)]
pub struct Waypoint {
    pub name: StopName,
    /// Where its zone is not the agency's.
    pub own_clock: Option<Clock>,
}

/// A leg before its times are put into words.
struct Stretch {
    from: Waypoint,
    to: Waypoint,
    departure: i64,
    arrival: i64,
    ride: Option<OnBoard>,
}

pub struct Itinerary<'a> {
    pub cx: &'a Context<'a>,
    pub window: Window,
    pub start: &'a Waypoint,
    pub end: &'a Waypoint,
}

impl Itinerary<'_> {
    /// Of a time that the planner gave.
    pub fn instant(&self, time: i32) -> i64 {
        self.window.from + i64::from(time)
    }

    pub fn iso(&self, time: i32) -> String {
        self.window.clock.iso(self.instant(time))
    }

    pub fn legs(&self, remarks: &mut Remarks, journey: &Journey) -> Result<Vec<Leg>> {
        let punctuality = Punctuality::of_runs(
            self.cx,
            remarks,
            journey.rides().map(|ride| ride.run_no).collect(),
        )?;
        let mut legs = Vec::new();
        let mut now = self.instant(journey.departure);
        for leg in &journey.legs {
            let Stretch {
                from,
                to,
                departure,
                arrival,
                ride,
            } = match *leg {
                legs::Leg::Walk(walk) => Stretch {
                    from: self.waypoint(walk.from_stop, self.start)?,
                    to: self.waypoint(walk.to_stop, self.end)?,
                    departure: now,
                    arrival: now + i64::from(walk.seconds),
                    ride: None,
                },
                legs::Leg::Ride(ride) => self.on_board(remarks, ride, &punctuality)?,
            };
            legs.push(Leg {
                mode: if ride.is_some() { "ride" } else { "walk" },
                departure: self.window.clock.iso(departure),
                arrival: self.window.clock.iso(arrival),
                duration_min: minutes(arrival - departure),
                wait_min: minutes(departure - now),
                departure_at_stop: from.own_clock.map(|clock| clock.iso(departure)),
                arrival_at_stop: to.own_clock.map(|clock| clock.iso(arrival)),
                from: from.name,
                to: to.name,
                ride,
            });
            now = arrival;
        }
        Ok(legs)
    }

    pub fn alternative(&self, journey: &Journey) -> Result<Alternative> {
        let calls = journey
            .rides()
            .map(|ride| Call::read(self.cx, ride.day, ride.run_no, ride.from_position));
        let calls = calls.collect::<Result<Vec<_>>>()?;
        Ok(Alternative {
            departure: self.iso(journey.departure),
            arrival: self.iso(journey.arrival),
            duration_min: minutes(journey.duration_s()),
            change_count: journey.change_count(),
            lines: calls
                .iter()
                .map(|call| call.service.line_name().to_owned())
                .collect(),
            trip_ids: calls.into_iter().map(|call| call.service.trip_id).collect(),
        })
    }

    fn waypoint(&self, stop_no: Option<u32>, otherwise: &Waypoint) -> Result<Waypoint> {
        let Some(stop_no) = stop_no else {
            return Ok(otherwise.clone());
        };
        let stop = Stop::numbered(self.cx, stop_no)?;
        Ok(Waypoint {
            own_clock: own_clock(self.cx, stop.timezone.as_deref()),
            name: stop.name,
        })
    }

    /// The times come from the rows that an auditor reads, not from the cache that the search read.
    fn on_board(
        &self,
        remarks: &mut Remarks,
        ride: Ride,
        punctuality: &BTreeMap<u32, Punctuality>,
    ) -> Result<Stretch> {
        let on = Call::read(self.cx, ride.day, ride.run_no, ride.from_position)?;
        let off = Call::read(self.cx, ride.day, ride.run_no, ride.to_position)?;
        remarks.extend(on.caveats().chain(off.caveats()));
        let origin = self.window.clock.origin(ride.day);
        Ok(Stretch {
            from: Waypoint {
                name: on.stop,
                own_clock: on.own_clock,
            },
            to: Waypoint {
                name: off.stop,
                own_clock: off.own_clock,
            },
            departure: origin + on.departure_s,
            arrival: origin + off.arrival_s,
            ride: Some(OnBoard {
                service: on.service,
                platform_code: on.platform_code,
                stop_count: ride.to_position - ride.from_position,
                approximate: on.approximate || off.approximate,
                stays_on_board: ride.stays_on_board,
                pickup: on.pickup,
                drop_off: off.drop_off,
                route_mode: on.mode,
                punctuality: punctuality.get(&ride.run_no).copied(),
            }),
        })
    }
}

/// `on lines S9 and U7 with 1 change`.
pub fn means(legs: &[Leg]) -> String {
    let rides = || legs.iter().filter_map(|leg| leg.ride.as_ref());
    let mut lines: Vec<String> = Vec::new();
    for ride in rides() {
        let line = spoken_name(ride.service.line_name());
        if !ride.stays_on_board || lines.last() != Some(&line) {
            lines.push(line);
        }
    }
    let lines = match lines.as_slice() {
        [] => return "on foot".into(),
        [only] => format!("line {only}"),
        _ => format!("lines {}", list(&lines, 9)),
    };
    let changes = match rides().filter(|ride| !ride.stays_on_board).count() {
        0 | 1 => "no change".into(),
        vehicles => count(vehicles as u64 - 1, "change"),
    };
    let staying = match rides().any(|ride| ride.stays_on_board) {
        true => ", staying on board from one trip to the next,",
        false => "",
    };
    format!("on {lines} with {changes}{staying}")
}

/// A sentence, after a space, for each ride whose punctuality is known.
pub fn track_records(legs: &[Leg]) -> String {
    let sentence = |leg: &Leg| {
        let ride = leg.ride.as_ref()?;
        Some(format!(
            " That trip of line {} was {}.",
            spoken_name(ride.service.line_name()),
            ride.punctuality?.spoken()
        ))
    };
    legs.iter().filter_map(sentence).collect()
}
