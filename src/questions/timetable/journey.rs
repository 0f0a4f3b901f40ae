//! How soon can a rider get from here to there?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::planner::changes::Terms;
use super::planner::earliest::earliest;
use super::planner::legs::{self, Journey, Ride, Walk};
use super::shared::calls::{Call, Service};
use super::shared::excluded::excluded_rows;
use super::shared::find_stop::{self, FROM, TO};
use super::shared::stops::{Stop, StopName};
use super::shared::when::{DATE, TIME, Window};
use crate::answer::argument::{Argument, Kind};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Halt, Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::capability::TIMETABLE;
use crate::model::day::DAY_S;
use crate::model::rounding::minutes;
use crate::model::words::{clip, count, inert, list};

const DEFAULT_CHANGES: i64 = 8;
const DEFAULT_CHANGE_MIN: f64 = 2.0;
const DEFAULT_WALK_M: f64 = 300.0;

const TOOL: Declaration = Declaration {
    name: "find_journey",
    command: "journey",
    title: "The earliest arrival between two stops",
    description: "Finds the timetabled journey that arrives first, within 24 hours of a date and time, with changes \
                  and short walks; among equals, the one with the fewest changes. It obeys the feed's transfer \
                  rules. Use it instead of joining departures yourself. These are not live times.",
    example: "\"Central Depot\" \"Harbour Gate\" 2026-06-15 08:00",
    arguments: || {
        vec![
            FROM.required(),
            TO.required(),
            DATE.positional().required(),
            TIME.positional(),
            Argument::new(
                "max_changes",
                "max-changes",
                Kind::Integer(0, 30),
                "The most changes of trip (default 8).",
            ),
            Argument::new(
                "min_change_min",
                "min-change",
                Kind::Number(0.0, 120.0),
                "Minutes to allow for a change that the feed has no rule for (default 2).",
            ),
            Argument::new(
                "max_walk_m",
                "max-walk",
                Kind::Number(0.0, 1000.0),
                "The longest walk between stops, in metres in a straight line (default 300).",
            ),
        ]
    },
    needs: &[TIMETABLE],
    shows: &[Show::List {
        title: "",
        path: "legs",
        columns: &[
            ("Leaves", "departure"),
            ("From", "from/stop_name"),
            ("By", "mode"),
            ("Route", "route_id"),
            ("Trip", "trip_id"),
            ("To", "to/stop_name"),
            ("Arrives", "arrival"),
        ],
    }],
};

#[derive(Serialize, JsonSchema)]
pub struct Plan {
    from: StopName,
    to: StopName,
    timezone: &'static str,
    /// False where the timetable has no such journey; the figures are then null.
    found: bool,
    departure: Option<String>,
    arrival: Option<String>,
    duration_min: Option<f64>,
    change_count: Option<usize>,
    legs: Vec<Leg>,
}

#[derive(Serialize, JsonSchema)]
struct Leg {
    /// "ride" or "walk".
    mode: &'static str,
    from: StopName,
    to: StopName,
    departure: String,
    arrival: String,
    duration_min: f64,
    /// Since the leg before ended.
    wait_min: f64,
    #[serde(flatten)]
    ride: Option<OnBoard>,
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
}

#[derive(Default, Serialize, Deserialize)]
pub struct FindJourney {
    from_stop: String,
    to_stop: String,
    date: String,
    time: Option<String>,
    max_changes: Option<i64>,
    min_change_min: Option<f64>,
    max_walk_m: Option<f64>,
}

impl Question for FindJourney {
    const TOOL: Declaration = TOOL;
    type Body = Plan;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Plan>> {
        let mut remarks = Remarks::default();

        let window = Window::of(cx, &mut remarks, &self.date, self.time.as_deref(), DAY_S)?;
        let dates = remarks.dates;
        let from = find_stop::find(cx, &self.from_stop).map_err(|halt| halt.about(dates))?;
        let to = find_stop::find(cx, &self.to_stop).map_err(|halt| halt.about(dates))?;
        let (origins, destinations) = (from.calling_points(cx)?, to.calling_points(cx)?);
        let (start, end) = (from.name.spoken(), to.name.spoken());
        if from.stop_no == to.stop_no || origins.iter().any(|origin| destinations.contains(origin))
        {
            return Err(Halt::from(Refusal::new(
                format!("{start} and {end} are the same place."),
                "Name two different stops.",
            ))
            .about(dates));
        }
        let max_changes = self.max_changes.unwrap_or(DEFAULT_CHANGES);
        let change_min = self.min_change_min.unwrap_or(DEFAULT_CHANGE_MIN);
        let max_walk_m = self.max_walk_m.unwrap_or(DEFAULT_WALK_M);
        let terms = Terms {
            min_change_s: (change_min * 60.0).round() as i64,
            max_walk_m,
        };
        let found = earliest(
            cx,
            window,
            (&origins, &destinations),
            max_changes as usize + 1,
            terms,
        )?;

        let legs = found.as_ref().map_or(Ok(Vec::new()), |journey| {
            legs(cx, &mut remarks, window, journey)
        })?;
        let change_count = found
            .as_ref()
            .map(|journey| journey.rides().saturating_sub(1));
        let (asked, limit) = (window.start_in_words(), count(max_changes as u64, "change"));
        let summary = match &found {
            None => format!(
                "The timetable has no journey from {start} to {end} within 24 hours of {asked}, with at most {limit}."
            ),
            Some(journey) => format!(
                "From {asked}, the earliest arrival at {end} is {}: leave {start} at {} {}, taking {} min.",
                window.spoken(journey.arrival),
                window.spoken(journey.departure),
                means(&legs),
                minutes(journey.arrival - journey.departure)
            ),
        };
        remarks.caveat(format!(
        "Where the feed has no rule, a change takes at least {change_min} min, and walks are straight lines of up \
         to {max_walk_m} m or within a station, at 1.2 m/s."
    ));
        remarks.extend(
            [&from, &to]
                .into_iter()
                .filter_map(|stop| stop.other_timezone(cx)),
        );
        remarks.extend(excluded_rows(cx));
        let found = Plan {
            from: from.name,
            to: to.name,
            timezone: window.clock.0.name(),
            found: found.is_some(),
            departure: found
                .as_ref()
                .map(|journey| window.clock.iso(journey.departure)),
            arrival: found
                .as_ref()
                .map(|journey| window.clock.iso(journey.arrival)),
            duration_min: found.map(|journey| minutes(journey.arrival - journey.departure)),
            change_count,
            legs,
        };
        Ok(remarks.reply(summary, found))
    }
}

fn means(legs: &[Leg]) -> String {
    let rides = legs.iter().filter_map(|leg| leg.ride.as_ref());
    let trips: Vec<String> = rides
        .map(|ride| inert(&clip(&ride.service.trip_id)))
        .collect();
    match trips.as_slice() {
        [] => "on foot".into(),
        [only] => format!("on trip {only} with no change"),
        _ => format!(
            "on trips {} with {}",
            list(&trips, 5),
            count(trips.len() as u64 - 1, "change")
        ),
    }
}

/// A leg before its times are put into words.
struct Stretch {
    ends: (StopName, StopName),
    times: (i64, i64),
    ride: Option<OnBoard>,
}

fn legs(
    cx: &Context<'_>,
    remarks: &mut Remarks,
    window: Window,
    journey: &Journey,
) -> Result<Vec<Leg>> {
    let (mut legs, mut now) = (Vec::new(), journey.departure);
    for leg in &journey.legs {
        let Stretch {
            ends: (from, to),
            times: (departure, arrival),
            ride,
        } = match *leg {
            legs::Leg::Walk(walk) => on_foot(cx, walk, now)?,
            legs::Leg::Ride(ride) => on_board(cx, remarks, window, ride)?,
        };
        legs.push(Leg {
            mode: if ride.is_some() { "ride" } else { "walk" },
            from,
            to,
            departure: window.clock.iso(departure),
            arrival: window.clock.iso(arrival),
            duration_min: minutes(arrival - departure),
            wait_min: minutes(departure - now),
            ride,
        });
        now = arrival;
    }
    Ok(legs)
}

fn on_foot(cx: &Context<'_>, walk: Walk, now: i64) -> Result<Stretch> {
    let ends = (
        Stop::numbered(cx, walk.from_stop)?.name,
        Stop::numbered(cx, walk.to_stop)?.name,
    );
    Ok(Stretch {
        ends,
        times: (now, now + walk.seconds),
        ride: None,
    })
}

/// The times come from the rows that an auditor reads, not from the cache that the search read.
fn on_board(
    cx: &Context<'_>,
    remarks: &mut Remarks,
    window: Window,
    ride: Ride,
) -> Result<Stretch> {
    let on = Call::read(cx, ride.day, ride.run_no, ride.from_position)?;
    let off = Call::read(cx, ride.day, ride.run_no, ride.to_position)?;
    remarks.extend(on.caveats().chain(off.caveats()));
    let origin = window.clock.origin(ride.day);
    Ok(Stretch {
        ends: (on.stop, off.stop),
        times: (origin + on.departure_s, origin + off.arrival_s),
        ride: Some(OnBoard {
            service: on.service,
            platform_code: on.platform_code,
            stop_count: ride.to_position - ride.from_position,
            approximate: on.approximate || off.approximate,
            stays_on_board: ride.stays_on_board,
            pickup: on.pickup,
            drop_off: off.drop_off,
        }),
    })
}
