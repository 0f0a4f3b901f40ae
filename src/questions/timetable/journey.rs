//! How can a rider get from here to there?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::itinerary::{Alternative, Itinerary, Leg, means, track_records};
use super::planner::ends::Ends;
use super::planner::legs::Journey;
use super::planner::network::Network;
use super::planner::plan::{Criterion, Planner};
use super::planner::service::{SearchOptions, Service};
use super::shared::excluded::excluded_rows;
use super::shared::find_stop::{FROM, TO};
use super::shared::modes::{self, MODE};
use super::shared::stops::StopName;
use super::shared::versions;
use super::shared::when::{Asked, DATE, TIME};
use super::shared::window::{Window, zone_name};
use super::terminus::{MAX_POINT_WALK_M, Terminus, too_far};
use crate::answer::argument::{Argument, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Object, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Halt, Outcome};
use crate::answer::reply::{Remarks, Reply};
use crate::error::{Result, misuse};
use crate::model::capability::TIMETABLE;
use crate::model::rounding::minutes;
use crate::model::words::{count, list};
use crate::store::meta::Meta;

const DEFAULT_CHANGES: i64 = 8;
const DEFAULT_CHANGE_MIN: f64 = 2.0;
const DEFAULT_WALK_M: f64 = 300.0;
const DEFAULT_POINT_WALK_M: f64 = 1000.0;

const DEFAULT_ALTERNATIVES: usize = 2;
const DEFAULT_HOURS: i64 = 24;
const MAX_HOURS: i64 = 1200;
/// A feed with a longer trip is searched for that much longer, so that the trip fits however late it leaves.
const LONG_TRIP_HOURS: i64 = 4;

const TOOL: Declaration = Declaration {
    name: "find_journey",
    command: "journey",
    title: "A journey between two stops or points",
    description: "Finds a timetabled journey, with changes and short walks, and the next few after it. By default it \
                  leaves now and arrives first; it can also be the fastest, have the fewest changes, arrive by a time, \
                  or keep to a mode such as S-Bahn. Give names as the user said them. It obeys the feed's transfer \
                  rules. Use it instead of joining departures yourself. These are not live times.",
    example: "\"Central Depot\" \"Harbour Gate\" 2026-06-15 08:00",
    arguments: FindJourney::arguments,
    needs: &[TIMETABLE],
    shows: &[
        Show::List {
            title: "",
            path: "legs",
            columns: &[
                ("Leaves", "departure"),
                ("From", "from/stop_name"),
                ("By", "mode"),
                ("Line", "route_name"),
                ("To", "to/stop_name"),
                ("Arrives", "arrival"),
                ("Leaves, local", "departure_at_stop"),
                ("Arrives, local", "arrival_at_stop"),
                ("Late %", "punctuality/late_pct"),
                ("Mode", "route_mode"),
                ("Trip", "trip_id"),
            ],
        },
        Show::List {
            title: "Alternatives",
            path: "alternatives",
            columns: &[
                ("Leaves", "departure"),
                ("Arrives", "arrival"),
                ("Minutes", "duration_min"),
                ("Changes", "change_count"),
                ("Lines", "lines"),
            ],
        },
    ],
};

#[derive(Serialize, JsonSchema)]
pub struct Plan {
    from: StopName,
    to: StopName,
    timezone: String,
    /// False where the timetable has no such journey; the figures are then null.
    found: bool,
    departure: Option<String>,
    arrival: Option<String>,
    duration_min: Option<f64>,
    change_count: Option<usize>,
    legs: Vec<Leg>,
    criterion: Criterion,
    arrive_by: bool,
    alternatives: Vec<Alternative>,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct FindJourney {
        from_stop: String = FROM.meaning(
            "Where it starts: a stop or station's id, code or name, or a point as \"lat,lon\"."
        ),
        to_stop: String = TO.meaning("Where it ends, likewise."),
        date: Option<String> = DATE.positional(),
        time: Option<String> = TIME.positional(),
        #[serde(default)]
        arrive_by: bool = Argument::switch("The time is the latest arrival, and the journey leaves as late as it can."),
        criterion: Option<Criterion> = Argument::choice(
            Criterion::NAMES,
            "What makes a journey best: arriving first (the default), taking least time, or changing least."
        ),
        mode: Option<String> = MODE,
        alternatives: Option<usize> = Argument::integer(
            0, 10,
            "How many more journeys to give, after that one or, with arrive_by, before it (default 2)."
        ),
        within_hours: Option<i64> = Argument::integer(
            1, MAX_HOURS,
            "The journey must lie within this many hours of the time (default 24, plus the feed's longest trip if that \
             is over 4)."
        ).with_flag("within"),
        max_changes: Option<i64> = Argument::integer(0, 30, "The most changes of vehicle (default 8)."),
        min_change_min: Option<f64> = Argument::number(
            0.0, 120.0,
            "Minutes to allow for a change that the feed has no rule for (default 2)."
        ).with_flag("min-change"),
        max_walk_m: Option<f64> = Argument::number(
            0.0, 1000.0,
            "The longest walk between stops, in metres in a straight line (default 300)."
        ).with_flag("max-walk"),
        max_point_walk_m: Option<f64> = Argument::number(
            0.0, MAX_POINT_WALK_M,
            "The longest walk from or to a point (default: max_walk_m if it is given, else 1000)."
        ).with_flag("max-point-walk"),
    }
}

impl Question for FindJourney {
    const TOOL: Declaration = TOOL;
    type Body = Plan;

    fn pinned(&self, meta: &Meta, now: i64) -> Result<Object> {
        let has_time = self.date.is_some() || self.time.is_some();
        if self.arrive_by && !(has_time && self.asked().moment_at(meta, now)?.time_s.is_some()) {
            misuse!("arrive_by needs a time to arrive by, as 19:30.");
        }
        self.asked().pinned(meta, now)
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Plan>> {
        let mut remarks = Remarks::default();
        let modes = modes::optional(self.mode.as_deref())?;
        let network = Network::of(cx)?;
        let window = Window::of(
            cx,
            &mut remarks,
            self.asked().moment(cx.meta)?,
            self.window_s(&network),
        )?;
        let dates = remarks.dates;
        let about = |halt: Halt| halt.about(dates);
        let from = Terminus::find(cx, &self.from_stop, modes.as_ref()).map_err(about)?;
        let to = Terminus::find(cx, &self.to_stop, modes.as_ref()).map_err(about)?;
        from.check_apart(&to).map_err(about)?;

        let service = Service::new(cx, &network, window, modes.as_ref(), self.terms())?;
        let point_walk_m = self.point_walk_m();
        let ends =
            Ends::new(&service, from.end(point_walk_m), to.end(point_walk_m)).map_err(about)?;
        for (terminus, is_cut_off) in [&from, &to].into_iter().zip(ends.are_cut_off()) {
            if let (Terminus::Point(point), true) = (terminus, is_cut_off) {
                return Err(about(too_far(cx, *point, point_walk_m)?.into()));
            }
        }
        let planner = Planner {
            service: &service,
            ends: &ends,
            criterion: self.criterion(),
            arrives_by: self.arrive_by,
            max_rides: self.max_changes() as usize + 1,
        };
        let best = planner.best().map_err(about)?;

        let start = from.waypoint(cx);
        let end = to.waypoint(cx);
        let itinerary = Itinerary {
            cx,
            window,
            start: &start,
            end: &end,
        };
        let route = format!(
            "from {} to {}{}",
            from.spoken(),
            to.spoken(),
            modes::by(modes.as_ref())
        );
        let mut legs = Vec::new();
        let mut others = Vec::new();
        let summary = match &best {
            Some(best) => {
                legs = itinerary.legs(&mut remarks, best)?;
                others = planner
                    .alternatives(best, self.alternatives.unwrap_or(DEFAULT_ALTERNATIVES))?;
                self.summary(&itinerary, &route, best, &legs)
                    + &self.other_departures(&itinerary, &others)
            }
            None => format!(
                "The timetable has no journey {route} {}, with at most {}.",
                self.period(window),
                count(self.max_changes() as u64, "change")
            ),
        };
        remarks.caveat(self.terms_in_words([&from, &to]));
        for terminus in [&from, &to] {
            if let Terminus::Place(place) = terminus {
                remarks.extend(place.zone_caveat(cx));
            }
        }
        remarks.extend(excluded_rows(cx));
        let version = versions::named(cx, remarks.dates);
        remarks.extend(version);
        let plan = Plan {
            from: start.name.clone(),
            to: end.name.clone(),
            timezone: zone_name(cx),
            found: best.is_some(),
            departure: best.as_ref().map(|best| itinerary.iso(best.departure)),
            arrival: best.as_ref().map(|best| itinerary.iso(best.arrival)),
            duration_min: best.as_ref().map(|best| minutes(best.duration_s())),
            change_count: best.as_ref().map(Journey::change_count),
            legs,
            criterion: self.criterion(),
            arrive_by: self.arrive_by,
            alternatives: others
                .iter()
                .map(|other| itinerary.alternative(other))
                .collect::<Result<_>>()?,
        };
        Ok(remarks.reply(summary, plan))
    }
}

impl FindJourney {
    fn asked(&self) -> Asked<'_> {
        Asked {
            date: self.date.as_deref(),
            time: self.time.as_deref(),
        }
    }

    fn criterion(&self) -> Criterion {
        self.criterion.unwrap_or(Criterion::Earliest)
    }

    fn max_changes(&self) -> i64 {
        self.max_changes.unwrap_or(DEFAULT_CHANGES)
    }

    fn change_min(&self) -> f64 {
        self.min_change_min.unwrap_or(DEFAULT_CHANGE_MIN)
    }

    fn terms(&self) -> SearchOptions {
        SearchOptions {
            min_change_s: (self.change_min() * 60.0).round() as i32,
            max_walk_m: self.max_walk_m.unwrap_or(DEFAULT_WALK_M),
        }
    }

    fn point_walk_m(&self) -> f64 {
        self.max_point_walk_m
            .or(self.max_walk_m)
            .unwrap_or(DEFAULT_POINT_WALK_M)
    }

    /// Negative where it looks back from an arrival.
    fn window_s(&self, network: &Network) -> i64 {
        let longest_hours = network.longest_run_s.saturating_add(3599) / 3600;
        let extra_hours = if longest_hours > LONG_TRIP_HOURS {
            longest_hours
        } else {
            0
        };
        let hours = self
            .within_hours
            .unwrap_or(MAX_HOURS.min(DEFAULT_HOURS + extra_hours));
        3600 * if self.arrive_by { -hours } else { hours }
    }

    fn period(&self, window: Window) -> String {
        let side = if self.arrive_by { "up to" } else { "from" };
        format!(
            "in the {} {side} {}",
            window.length_in_words(),
            window.asked_in_words()
        )
    }

    fn summary(
        &self,
        itinerary: &Itinerary<'_>,
        route: &str,
        best: &Journey,
        legs: &[Leg],
    ) -> String {
        let window = itinerary.window;
        let asked = window.asked_in_words();
        let which = match self.criterion() {
            Criterion::Earliest if self.arrive_by => {
                format!("To arrive by {asked}, the last journey {route}")
            }
            Criterion::Earliest => format!("From {asked}, the first journey to arrive {route}"),
            Criterion::Fastest => format!("The fastest journey {route} {}", self.period(window)),
            Criterion::FewestChanges => format!(
                "The journey with the fewest changes {route} {}",
                self.period(window)
            ),
        };
        format!(
            "{which} leaves at {} {} and arrives at {}, taking {} min.{}",
            window.spoken(itinerary.instant(best.departure), itinerary.start.own_clock),
            means(legs),
            window.spoken(itinerary.instant(best.arrival), itinerary.end.own_clock),
            minutes(best.duration_s()),
            track_records(legs)
        )
    }

    fn other_departures(&self, itinerary: &Itinerary<'_>, others: &[Journey]) -> String {
        let times = others.iter().map(|other| {
            itinerary
                .window
                .spoken(itinerary.instant(other.departure), None)
        });
        match others {
            [] => String::new(),
            _ => format!(
                " {} departures: {}.",
                if self.arrive_by { "Earlier" } else { "Later" },
                list(times, 3)
            ),
        }
    }

    fn terms_in_words(&self, termini: [&Terminus; 2]) -> String {
        let has_point = termini
            .iter()
            .any(|terminus| matches!(terminus, Terminus::Point(_)));
        let at_point = if has_point {
            format!(
                " A walk from or to a point is up to {} m.",
                self.point_walk_m()
            )
        } else {
            String::new()
        };
        format!(
            "Where the feed has no rule, a change takes at least {} min, and walks are straight lines of up to {} m or within a station, at 1.2 m/s.{at_point}",
            self.change_min(),
            self.terms().max_walk_m
        )
    }
}
