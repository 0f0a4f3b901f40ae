//! A scope's score under a standard: on each trip's two ends, at its stops, or by riders' waits.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::standard::{Cancellations, Measure, Standard};
use crate::questions::figures::tally::{Tally, part, total_part};
use crate::questions::scope::dimension;
use crate::questions::scope::rows::Scope;
use crate::questions::stops::tally::{Measure::Gaps, VisitTally};
use crate::questions::stops::visits::Visits;
use crate::questions::stops::waits::{self, Waits};
use crate::store::grouping::{Grouping, Term};
use crate::store::row::Row;
use crate::store::sql;
use crate::store::statement::{Parameter, json_list};

#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Score {
    /// Arrivals and departures judged: one for each of the standard's windows on each trip, or one for each visit to a stop.
    pub measured_count: u64,
    /// Null under a standard of waits, which calls no bus late.
    pub on_time_count: Option<u64>,
    pub on_time_pct: Option<f64>,
    /// For a standard of headways, in place of the two above.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excess_wait_s: Option<f64>,
    /// Of every status.
    #[serde(skip)]
    pub row_count: u64,
    /// Visits that were not measured; `None` where it is scored on trips.
    #[serde(skip)]
    pub unknown_count: Option<u64>,
    /// Derived times that are too close to call: those counted as on time, and the others.
    #[serde(skip)]
    pub close_counts: [u64; 2],
}

/// By route, with `None` for all together.
pub type ByRoute = HashMap<Option<String>, Score>;

/// `ending` follows the paths of its figures in the answer.
pub fn score(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    standard: &Standard,
    ending: &str,
) -> Result<ByRoute> {
    let common = [
        total_part(&format!("answer{ending}")),
        part(&format!("routes.*{ending}")),
        (
            ":cancelled_count_against",
            (standard.cancellations == Cancellations::CountAgainst).into(),
        ),
    ];
    let scores = match standard.is_scored_at_stops(&cx.data.capabilities) {
        true if standard.measure == Measure::Headway => by_waits(cx, scope)?,
        true => at_stops(cx, scope, standard, &common, false)?,
        false => at_the_ends(cx, scope, standard, &common)?,
    };
    let mut scores = ByRoute::from_iter(scores);
    // Only the visits at a trip's ends know how uncertain its times are.
    if let Some(all) = scores
        .get_mut(&None)
        .filter(|all| scope.is_derived && all.unknown_count.is_none())
    {
        let parts = [
            total_part("for the close calls"),
            part("for the close calls"),
            common[2].clone(),
        ];
        let ends = at_stops(cx, scope, standard, &parts, true)?;
        all.close_counts = ends
            .into_iter()
            .find(|(route, _)| route.is_none())
            .unwrap_or_default()
            .1
            .close_counts;
    }
    Ok(scores)
}

type Keyed = (Option<String>, Score);

fn read(row: &Row<'_>) -> rusqlite::Result<Keyed> {
    let score = Score {
        measured_count: row.get("measured_count")?,
        on_time_count: row.get("on_time_count")?,
        on_time_pct: row.get("on_time_pct")?,
        excess_wait_s: None,
        row_count: row.get("row_count")?,
        unknown_count: row.get("unknown_count").ok(),
        close_counts: ["close_inside", "close_outside"].map(|column| row.get(column).unwrap_or(0)),
    };
    Ok((
        if row.get("is_total")? {
            None
        } else {
            row.get("key")?
        },
        score,
    ))
}

fn at_the_ends(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    standard: &Standard,
    common: &[Parameter],
) -> Result<Vec<Keyed>> {
    let arrival = standard.arrival.unwrap_or_default();
    let departure = standard.departure.unwrap_or_default();
    let scope = scope.binding(&[
        (":arrivals", standard.arrival.is_some().into()),
        (":arrival_earliest_s", arrival.earliest_s.into()),
        (":arrival_latest_s", arrival.latest_s.into()),
        (":departures", standard.departure.is_some().into()),
        (":departure_earliest_s", departure.earliest_s.into()),
        (":departure_latest_s", departure.latest_s.into()),
    ]);
    let by_window = Grouping::counted([
        dimension::ROUTE.term(),
        Term::new(
            "arrival_delay_s",
            "{} BETWEEN coalesce(:arrival_earliest_s, {}) AND coalesce(:arrival_latest_s, {})",
        ),
        Term::new(
            "departure_delay_s",
            "{} BETWEEN coalesce(:departure_earliest_s, {}) AND coalesce(:departure_latest_s, {})",
        ),
    ]);
    Tally::new(&scope, by_window).rows(cx, sql!("trips/standard.sql"), common, read)
}

fn at_stops(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    standard: &Standard,
    common: &[Parameter],
    ends_only: bool,
) -> Result<Vec<Keyed>> {
    let own = [
        (":ends_only", ends_only.into()),
        (":arrival", standard.arrival.map(json_list).into()),
        (":departure", standard.departure.map(json_list).into()),
        (":midpoint", standard.midpoint.map(json_list).into()),
        (":timing_points", standard.timing_points.into()),
    ];
    let visits = Visits::of(scope.clone());
    cx.rows(
        visits.statement(sql!("stops/standard.sql").into()),
        &visits.parameters(cx, &[&own, common].concat()),
        read,
    )
}

/// Of frequent routes, where enough buses were measured.
fn by_waits(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<Keyed>> {
    let visits = Visits::of(scope.clone());
    let found = waits::of(cx, &VisitTally::of(cx, &visits, Gaps)?, true, "the waits")?;
    let score = |waits: Waits| {
        Some(Score {
            measured_count: waits.seen_count,
            excess_wait_s: Some(waits.excess_wait_s?),
            row_count: waits.due_count,
            unknown_count: Some(0),
            ..Score::default()
        })
    };
    let routes = match scope.route {
        Some(route) => vec![(Some(route.id.to_string()), found.all)],
        None => found
            .groups
            .into_iter()
            .map(|route| (Some(route.key), route.figures))
            .collect(),
    };
    let all = routes.into_iter().chain([(None, found.all)]);
    Ok(all
        .filter_map(|(route, waits)| Some((route, score(waits)?)))
        .collect())
}
