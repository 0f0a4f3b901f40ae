//! Was this route late, and by how much?

use schemars::JsonSchema;
use serde::Serialize;

use super::pattern::{self, Pattern};
use crate::answer::ask::Ask;
use crate::answer::refusal::Outcome;
use crate::answer::tool::{Show, Tool, body, schema_of};
use crate::model::capability::TRIPS;
use crate::questions::scope::audit;
use crate::questions::scope::figures::{Figures, Interval};
use crate::questions::scope::filters::{
    DATE_RANGE, ROUTE, THRESHOLD, TIME_OF_DAY, VEHICLE, WEEKDAY,
};
use crate::questions::scope::scope::Scope;
use crate::questions::scope::tally::{Counts, Groups, RiderTally, Riders, Tally};

pub const TOOL: Tool = Tool {
    name: "get_route_performance",
    command: "route",
    title: "Was a route late, and by how much?",
    description: "Start here for any question about one route's punctuality. Gives the verdict against the sealed \
                  target, late trips out of clean trips, the median, 90th-percentile and worst delay, late days, \
                  what was excluded, and whether it is a pattern over weeks.",
    example: "12 --date-range \"this week\"",
    arguments: &[
        ROUTE.required(),
        DATE_RANGE,
        THRESHOLD,
        VEHICLE,
        WEEKDAY,
        TIME_OF_DAY,
    ],
    needs: &[TRIPS],
    shows: &[Show::Facts(&[
        ("Route", "route_id"),
        ("Label", "route_label"),
        ("Verdict", "verdict"),
        ("Clean trips", "trip_count"),
        ("Late", "late_count"),
        ("Late %", "late_pct"),
        ("Adjusted late %", "adjusted/late_pct"),
        ("Median delay, min", "median_delay_min"),
        ("90th percentile, min", "p90_delay_min"),
        ("Worst delay, min", "max_delay_min"),
        ("Near misses", "near_miss_count"),
        ("Late days", "late_days"),
        ("Service days", "service_days"),
        ("Seats on late trips", "seats_on_late_trips"),
        ("Cancelled", "cancelled_count"),
        ("Excluded rows", "flagged_or_excluded_count"),
        ("Pattern", "pattern/explanation"),
    ])],
    answer: |ask| body(answer(ask)?),
    body_schema: schema_of::<Performance>,
};

#[derive(Serialize, JsonSchema)]
pub struct Performance {
    route_id: String,
    route_label: Option<String>,
    #[serde(flatten)]
    figures: Figures,
    /// Wilson's 95% interval for late_pct.
    late_pct_interval: Option<Interval>,
    target_pct: f64,
    /// Service days on which the target was missed.
    late_days: usize,
    /// Dates with a clean trip.
    service_days: usize,
    #[serde(flatten)]
    riders: Riders,
    pattern: Pattern,
}

fn answer(ask: &mut Ask<'_>) -> Outcome<Performance> {
    let (scope, route) = Scope::of_route(ask)?;
    let (policy, late_from_s) = (ask.policy, ask.policy.late_from_s());
    let (mut tally, mut riders, mut by_day) = (
        Tally::default(),
        RiderTally::default(),
        Groups::<Counts>::default(),
    );
    scope.scan(ask, |trip| {
        tally.add(trip, late_from_s);
        riders.add(trip, late_from_s);
        by_day
            .at(trip.day().map(|day| day.0))
            .add(trip, late_from_s);
    })?;
    let (figures, days) = (Figures::of(&tally, &policy, ask.data), by_day.shares());
    ask.summary = figures.sentences(&scope.subject(), &scope.when(ask), &policy);
    figures.note_exclusions(ask, &scope);

    audit::select(ask, &scope);
    audit::grouped(
        ask,
        "all",
        "answer",
        &[audit::FIGURES, audit::RIDERS, audit::LATE_DAYS],
    );
    Ok(Performance {
        route_id: route.id.to_string(),
        route_label: route.label(),
        late_pct_interval: figures.official.interval(),
        target_pct: policy.target_pct(),
        late_days: days
            .iter()
            .filter(|&&day| !policy.meets_target(day))
            .count(),
        service_days: days.len(),
        riders: riders.riders(),
        pattern: pattern::find(ask, &scope, &by_day)?,
        figures,
    })
}
