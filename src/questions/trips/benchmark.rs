//! Our trips under somebody else's definition of on time, where that is a fair comparison.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::ask::Ask;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::tool::{Show, Tool, body, schema_of};
use crate::model::capability::TRIPS;
use crate::model::id::{fold, squash};
use crate::model::rounding::percent;
use crate::model::standard::{Cancellations, Grade, Standard};
use crate::model::trip::Status;
use crate::model::words::{clip, count, list, number, quoted};
use crate::questions::scope::audit;
use crate::questions::scope::filters::{DATE_RANGE, ROUTE, TIME_OF_DAY, VEHICLE, WEEKDAY};
use crate::questions::scope::scan::Trip;
use crate::questions::scope::scope::Scope;
use crate::questions::scope::tally::{Counts, Groups};
use crate::store::cache::block::Column;
use crate::store::sql;

pub const TOOL: Tool = Tool {
    name: "benchmark",
    command: "benchmark",
    title: "How do we do under a published standard?",
    description: "Scores the trips under a published definition of on time, such as us-dot (arrival within 15 \
                  minutes), mbta-bus, uk-bus, sbb or tfl-excess-wait. Each is graded against this file as DIRECT, \
                  PROXY, RANK-ONLY, CONTEXT or BLOCKED; only the first two get a figure, and the rest a refusal \
                  that names the difference. An unknown name lists them all.",
    example: "us-dot 12",
    arguments: &[
        Argument::new(
            "standard",
            "standard",
            Kind::Text,
            "A standard's id, or words of its name.",
        )
        .required()
        .positional(),
        ROUTE,
        DATE_RANGE,
        VEHICLE,
        WEEKDAY,
        TIME_OF_DAY,
        LIMIT,
        CURSOR,
    ],
    needs: &[TRIPS],
    shows: &[
        Show::List {
            title: "",
            path: "routes",
            columns: &[
                ("Route", "route_id"),
                ("Measured", "measured_count"),
                ("On time", "on_time_count"),
                ("On time %", "on_time_pct"),
                ("Adjusted %", "adjusted/on_time_pct"),
            ],
        },
        Show::Facts(&[
            ("Grade", "grade"),
            ("Source", "standard/source"),
            ("Note", "standard/note"),
            ("Graded by", "standard/graded_by"),
        ]),
    ],
    answer: |ask| body(answer(ask)?),
    body_schema: schema_of::<Benchmark>,
};

#[derive(Serialize, JsonSchema)]
struct Benchmark {
    standard: Standard,
    grade: Grade,
    /// How this file's measurement differs from the standard's.
    differences: Vec<&'static str>,
    route_id: Option<String>,
    #[serde(flatten)]
    scores: Scores,
    /// Null where the standard publishes no target, there are too few trips, or flagged ones could tip it.
    meets_target: Option<bool>,
    /// Worst first.
    routes: Vec<RouteScores>,
}

#[derive(Serialize, JsonSchema)]
struct RouteScores {
    route_id: String,
    #[serde(flatten)]
    scores: Scores,
}

#[derive(Serialize, JsonSchema)]
struct Scores {
    #[serde(flatten)]
    official: Score,
    /// The same without trips under a disclosed exception.
    #[serde(skip_serializing_if = "Option::is_none")]
    adjusted: Option<Score>,
}

#[derive(Serialize, JsonSchema)]
struct Score {
    /// Arrivals and departures judged: one for each of the standard's windows on each trip.
    measured_count: u64,
    on_time_count: u64,
    on_time_pct: Option<f64>,
}

/// On time and measured, over all rows and over excepted ones.
#[derive(Default, Clone, Copy)]
struct Events {
    all: [u64; 2],
    excepted: Option<[u64; 2]>,
}

impl Events {
    #[inline]
    fn add(&mut self, [on_time, measured]: [u64; 2], is_excepted: bool) {
        self.all = [self.all[0] + on_time, self.all[1] + measured];
        if is_excepted {
            self.excepted = Some(self.excepted.map_or([on_time, measured], |sum| {
                [sum[0] + on_time, sum[1] + measured]
            }));
        }
    }

    fn scores(self) -> Scores {
        let score = |[on_time, measured]: [u64; 2]| Score {
            measured_count: measured,
            on_time_count: on_time,
            on_time_pct: percent(on_time, measured),
        };
        Scores {
            official: score(self.all),
            adjusted: self
                .excepted
                .map(|out| score([self.all[0] - out[0], self.all[1] - out[1]])),
        }
    }
}

#[inline]
fn judge(standard: &Standard, trip: Trip<'_>) -> [u64; 2] {
    let mut events = [0, 0];
    for (window, column) in [
        (standard.arrival, Column::ArrivalDelayS),
        (standard.departure, Column::DepartureDelayS),
    ] {
        let on_time = window.and_then(|window| match trip.status {
            Status::Clean => trip.get(column).map(|delay_s| window.contains(delay_s)),
            Status::Cancelled if standard.cancellations == Cancellations::CountAgainst => {
                Some(false)
            }
            _ => None,
        });
        events = [
            events[0] + u64::from(on_time == Some(true)),
            events[1] + u64::from(on_time.is_some()),
        ];
    }
    events
}

fn answer(ask: &mut Ask<'_>) -> Outcome<Benchmark> {
    let (standard, grade, differences) = choose(ask)?;
    let scope = Scope::of(ask)?;
    let (mut all, mut by_route, mut counts) = (
        Events::default(),
        Groups::<Events>::default(),
        Counts::default(),
    );
    scope.scan(ask, |trip| {
        let events = judge(&standard, trip);
        all.add(events, trip.is_excepted);
        by_route
            .at(Some(trip.route_no as i32))
            .add(events, trip.is_excepted);
        counts.add(trip, i32::MAX);
    })?;
    if all.all[1] == 0 {
        let reason = format!(
            "{} has no trip that can be measured{}.",
            scope.subject(),
            scope.when(ask)
        );
        return Err(Refusal::new(reason, "get_data_quality_report says what was left out.").into());
    }
    let data = ask.data;
    let mut routes: Vec<_> = by_route
        .keyed()
        .filter_map(|(number, events)| Some((data.routes.numbered(number as u32)?, *events)))
        .collect();
    let share = |events: &Events| events.all[0] as f64 / events.all[1].max(1) as f64;
    routes.sort_by(|a, b| share(&a.1).total_cmp(&share(&b.1)));
    let routes = ask.page_of("routes", routes).into_iter();
    let found = Benchmark {
        route_id: scope.route.map(|route| route.id.to_string()),
        scores: all.scores(),
        meets_target: meets_target(&standard, all.all, counts.evidence().doubtful)
            .filter(|_| counts.of(Status::Clean) >= ask.policy.min_trips),
        routes: routes
            .map(|(route, events)| RouteScores {
                route_id: route.id.to_string(),
                scores: events.scores(),
            })
            .collect(),
        standard,
        grade,
        differences,
    };
    summarise(ask, &scope, &found, &counts);
    write_script(ask, &scope, &found.standard);
    Ok(found)
}

/// The answer that holds whether the `doubtful` trips were all on time or none was.
fn meets_target(standard: &Standard, [on_time, measured]: [u64; 2], doubtful: u64) -> Option<bool> {
    let unknown = doubtful
        * [standard.arrival, standard.departure]
            .iter()
            .flatten()
            .count() as u64;
    let needed = (standard.target_pct? * 100.0).round() as u64 * (measured + unknown);
    let [at_worst, at_best] =
        [on_time, on_time + unknown].map(|on_time| on_time * 10_000 >= needed);
    (at_worst == at_best).then_some(at_worst)
}

/// The one standard that the name fits, if its grade allows a figure.
fn choose(ask: &Ask<'_>) -> Outcome<(Standard, Grade, Vec<&'static str>)> {
    let own = &ask.conditions.standards;
    let mut all = Standard::built_in()?;
    all.retain(|standard| own.iter().all(|own| own.id != standard.id));
    all.extend(own.iter().cloned());
    let grade = |standard: &Standard| standard.grade(&ask.data.capabilities);
    let usable = list(
        all.iter()
            .filter(|standard| grade(standard).0 <= Grade::Proxy)
            .map(|standard| &standard.id),
        10,
    );
    let possible = format!(
        "On this file, benchmark gives a figure for {usable}; get_route_performance gives the sealed definition."
    );

    let name = ask.arguments.text("standard").unwrap_or_default();
    let mut fitting: Vec<&Standard> = all
        .iter()
        .filter(|standard| squash(&standard.id) == squash(name))
        .collect();
    if fitting.is_empty() {
        fitting = all.iter().filter(|standard| fits(standard, name)).collect();
    }
    let [standard] = fitting[..] else {
        let reason = if fitting.is_empty() {
            fitting = all.iter().collect();
            format!("No standard is known as {}.", quoted(name))
        } else {
            format!(
                "{} could mean {}.",
                quoted(name),
                list(fitting.iter().map(|standard| &standard.id), 10)
            )
        };
        let candidates = fitting.iter().map(|standard| {
            (
                &standard.id,
                format!("{}: {}", grade(standard).0, standard.name),
            )
        });
        return Err(Refusal::new(reason, possible)
            .with_candidates(candidates)
            .into());
    };
    let (grade, differences) = grade(standard);
    if grade <= Grade::Proxy {
        return Ok((standard.clone(), grade, differences));
    }
    let order = if grade == Grade::RankOnly {
        "The order of routes in rank_routes may carry over, but not the level. "
    } else {
        ""
    };
    let reason = format!(
        "{} gets no figure from this file (graded {grade}): {}.",
        clip(&standard.name),
        differences[0]
    );
    let mut refusal = Refusal::new(reason, format!("{order}{possible}"));
    refusal.known =
        body(json!({ "standard": standard, "grade": grade, "differences": differences }))?;
    Err(refusal.into())
}

/// Every word of `name` that says anything starts a word of the standard's id, name or aliases.
fn fits(standard: &Standard, name: &str) -> bool {
    let words = |text: &str| {
        fold(text)
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let known = words(&format!(
        "{} {} {}",
        standard.id,
        standard.name,
        standard.aliases.join(" ")
    ));
    let mut asked = words(name);
    asked.retain(|word| !["the", "standard", "benchmark", "rule"].contains(&word.as_str()));
    let is_known = |word: &String| {
        known.iter().any(|known| {
            known == word || (word.len() >= 3 && known.starts_with(word.trim_end_matches('s')))
        })
    };
    !asked.is_empty() && asked.iter().all(is_known)
}

fn summarise(ask: &mut Ask<'_>, scope: &Scope<'_>, found: &Benchmark, counts: &Counts) {
    let (standard, flagged) = (&found.standard, counts.of(Status::Flagged));
    let noun = if standard.arrival.and(standard.departure).is_some() {
        "departures and arrivals"
    } else {
        "trips"
    };
    let state = |score: &Score| {
        let share = score
            .on_time_pct
            .map(|pct| format!(" ({pct}%)"))
            .unwrap_or_default();
        format!(
            "{} of {} {noun}{share}",
            number(score.on_time_count),
            number(score.measured_count)
        )
    };
    let (subject, when) = (scope.subject(), scope.when(ask));
    ask.summary = format!(
        "{subject} was on time on {}{when} under the {}.",
        state(&found.scores.official),
        clip(&standard.name)
    );
    ask.summary += &match found.differences.as_slice() {
        [] => " That is graded DIRECT.".into(),
        differences => format!(" That is graded PROXY: {}.", differences.join("; ")),
    };
    ask.summary += &match (standard.target_pct, found.meets_target) {
        (None, _) => {
            " The standard publishes no target, so there is nothing to pass or fail.".into()
        }
        (Some(target), None) if counts.of(Status::Clean) < ask.policy.min_trips => {
            format!(" That is too few trips to judge against its target of {target}%.")
        }
        (Some(target), None) => {
            format!(
                " Whether it met its target of {target}% is undetermined: flagged trips could tip it."
            )
        }
        (Some(target), Some(meets)) => {
            format!(
                " That {} its target of {target}%.",
                if meets { "meets" } else { "misses" }
            )
        }
    };
    if let Some(adjusted) = &found.scores.adjusted {
        ask.summary += &format!(
            " Without the trips under a disclosed exception it would be {}.",
            state(adjusted)
        );
    }
    ask.caveat("This is not the official figure, which uses the sealed threshold.");
    if flagged > 0 {
        ask.caveat(format!(
            "It leaves out {}, which could have been on time or not.",
            count(flagged, "flagged row")
        ));
    }
}

fn write_script(ask: &mut Ask<'_>, scope: &Scope<'_>, standard: &Standard) {
    audit::select(ask, scope);
    let (arrival, departure) = (
        standard.arrival.unwrap_or_default(),
        standard.departure.unwrap_or_default(),
    );
    ask.script
        .set(":arrivals", standard.arrival.is_some())
        .set(":arrival_earliest_s", arrival.earliest_s)
        .set(":arrival_latest_s", arrival.latest_s)
        .set(":departures", standard.departure.is_some())
        .set(":departure_earliest_s", departure.earliest_s)
        .set(":departure_latest_s", departure.latest_s)
        .set(
            ":cancelled_count_against",
            standard.cancellations == Cancellations::CountAgainst,
        );
    audit::grouped(ask, "all", "answer", &[sql!("audit/standard.sql")]);
    audit::grouped(ask, "route", "routes.*", &[sql!("audit/standard.sql")]);
}
