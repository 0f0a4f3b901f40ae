//! Two charts of a late route's stops: the delay along the line, and its worst day as time against distance.

use std::collections::BTreeMap;

use serde::Serialize;

use super::scale::{along, round_step};
use crate::answer::context::{CallOptions, read};
use crate::answer::envelope::ask;
use crate::answer::page::Page;
use crate::answer::refusal::{Outcome, or_refusal};
use crate::model::day::Day;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::Selection;
use crate::questions::stops::line::{AtStop, Place};
use crate::questions::stops::performance::{Punctuality, StopPerformance};
use crate::questions::stops::segments::Segment;
use crate::questions::stops::visit_list::{self, Visit};
use crate::questions::stops::visits::VisitSelection;
use crate::store::dataset::Dataset;

const MAX_VISITS_DRAWN: u32 = 20_000;
const STOPS_NAMED: usize = 12;

/// Stops run down both charts. Places are percentages of a chart's width and height.
#[derive(Serialize)]
pub struct LineCharts {
    #[serde(flatten)]
    line: Line,
    finding: String,
    worst_day: Option<WorstDay>,
}

/// The delay along one direction.
#[derive(Serialize)]
pub struct Line {
    direction: String,
    stops: Vec<Label>,
    delay: Delay,
}

#[derive(Serialize)]
struct Label {
    at: f64,
    text: String,
}

#[derive(Serialize)]
struct Delay {
    ticks: Vec<Label>,
    median: Vec<String>,
    band: Vec<String>,
    /// The top and height of the slow segment.
    slow: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct WorstDay {
    date: Day,
    ticks: Vec<Label>,
    trips: Vec<Trace>,
}

#[derive(Serialize)]
struct Trace {
    scheduled: Vec<String>,
    actual: Vec<String>,
    is_late: bool,
}

impl LineCharts {
    /// Of the direction with the slow segment, else the busiest. `None` where the file has no line to draw.
    pub fn of(data: &Dataset, route: &Selection, worst_day: Option<Day>) -> Outcome<Option<Self>> {
        let question = StopPerformance {
            selection: VisitSelection {
                trips: route.clone(),
                ..VisitSelection::default()
            },
        };
        let Ok(found) = or_refusal(ask(&question, data, Page::WHOLE))?.map(|answer| answer.body)
        else {
            return Ok(None);
        };
        let slow = found.segments.iter().find(|segment| segment.is_slow);
        let weight = |stops: &&[AtStop<Punctuality>]| {
            let has_slow = slow.is_some_and(|slow| slow.direction == stops[0].place.direction);
            (
                has_slow,
                stops
                    .iter()
                    .map(|stop| stop.figures.measured_count)
                    .sum::<u64>(),
            )
        };
        let Some(stops) = directions(&found.stops).max_by_key(weight) else {
            return Ok(None);
        };
        Ok(Some(Self {
            line: Line::of(stops, stops, slow, STOPS_NAMED),
            worst_day: worst_day
                .map(|day| WorstDay::of(data, route, day, &depths(stops)))
                .transpose()?
                .flatten(),
            finding: found.where_time_goes,
        }))
    }
}

/// The stops of each direction that has enough to draw.
pub fn directions(stops: &[AtStop<Punctuality>]) -> impl Iterator<Item = &[AtStop<Punctuality>]> {
    let all = stops.chunk_by(|a, b| a.place.direction == b.place.direction);
    all.filter(|stops| stops.len() > 2)
}

fn depths(stops: &[AtStop<Punctuality>]) -> BTreeMap<&Place, f64> {
    let depth = |place: usize| along(place as f64, 0.0, (stops.len() - 1) as f64);
    stops
        .iter()
        .enumerate()
        .map(|(place, stop)| (&stop.place, depth(place)))
        .collect()
}

impl Line {
    /// `stops` is one of the [`directions`]. The axis spans `scaled_to`, so that two can be compared by eye.
    pub fn of(
        stops: &[AtStop<Punctuality>],
        scaled_to: &[AtStop<Punctuality>],
        slow: Option<&Segment>,
        most_named: usize,
    ) -> Self {
        let depths = depths(stops);
        let label = |stop: &AtStop<Punctuality>| Label {
            at: depths[&stop.place],
            text: stop.stop_name.clone().unwrap_or(stop.place.stop_id.clone()),
        };
        let slow = slow.and_then(|slow| depths.get(&slow.ends[0]).zip(depths.get(&slow.ends[1])));
        Self {
            direction: stops[0].place.direction.clone(),
            stops: stops
                .iter()
                .step_by(stops.len().div_ceil(most_named))
                .map(label)
                .collect(),
            delay: Delay {
                slow: slow.map(|(from, to)| [from.min(*to), (to - from).abs()]),
                ..Delay::of(stops, scaled_to, &depths)
            },
        }
    }
}

fn points(points: impl Iterator<Item = (f64, f64)>) -> Vec<String> {
    points.map(|(x, y)| format!("{x},{y}")).collect()
}

impl Delay {
    fn of(
        stops: &[AtStop<Punctuality>],
        scaled_to: &[AtStop<Punctuality>],
        depths: &BTreeMap<&Place, f64>,
    ) -> Self {
        let minutes = |stop: &AtStop<Punctuality>| {
            let own = stop.figures;
            Some((
                depths[&stop.place],
                [
                    own.p10_delay_s? as f64,
                    own.median_delay_s?,
                    own.p90_delay_s? as f64,
                ]
                .map(|seconds| seconds / 60.0),
            ))
        };
        let rows: Vec<(f64, [f64; 3])> = stops.iter().filter_map(minutes).collect();
        let spread = scaled_to
            .iter()
            .flat_map(|stop| [stop.figures.p10_delay_s, stop.figures.p90_delay_s]);
        let spread = spread.flatten().map(|seconds| seconds as f64 / 60.0);
        let low = spread.clone().fold(0.0, f64::min);
        let high = spread.fold(1.0, f64::max);
        let step = round_step(high - low, 5.0) as f64;
        let steps = (low / step).floor() as i64..=(high / step).ceil() as i64;
        let x = |minutes: f64| {
            along(
                minutes,
                *steps.start() as f64 * step,
                *steps.end() as f64 * step,
            )
        };
        let line = |which: usize| {
            rows.iter()
                .map(move |(depth, minutes)| (x(minutes[which]), *depth))
        };
        Self {
            ticks: steps
                .clone()
                .map(|place| place as f64 * step)
                .map(|minutes| Label {
                    at: x(minutes),
                    text: minutes.to_string(),
                })
                .collect(),
            median: points(line(1)),
            band: points(line(0).chain(line(2).rev())),
            slow: None,
        }
    }
}

impl WorstDay {
    fn of(
        data: &Dataset,
        route: &Selection,
        date: Day,
        depths: &BTreeMap<&Place, f64>,
    ) -> Outcome<Option<Self>> {
        let day = Selection {
            date_range: Some(date.to_string()),
            ..route.clone()
        };
        let (mut visits, _) = read(data, &CallOptions::bulk(), data.policy, Page::WHOLE, |cx| {
            visit_list::of(cx, &Scope::choose(cx, &day)?, MAX_VISITS_DRAWN)
        })?;
        visits.retain(|visit| visit.delay_s.is_some() && depths.contains_key(&visit.place));
        let due = |visit: &Visit| visit.due_local_s.unwrap_or_default();
        let passed = |visit: &Visit| due(visit) + visit.delay_s.unwrap_or_default();
        let hours = || {
            visits
                .iter()
                .flat_map(|visit| [due(visit), passed(visit)])
                .map(|local_s| local_s.div_euclid(3600))
        };
        let Some((first, last)) = hours().min().zip(hours().max().map(|hour| hour + 1)) else {
            return Ok(None);
        };
        let x = |local_s: i64| along(local_s as f64 / 3600.0, first as f64, last as f64);
        let trace = |trip: &[Visit]| {
            let line = |time: &dyn Fn(&Visit) -> i64| {
                points(
                    trip.iter()
                        .map(|visit| (x(time(visit)), depths[&visit.place])),
                )
            };
            Trace {
                scheduled: line(&due),
                actual: line(&passed),
                is_late: trip.last().and_then(|visit| visit.delay_s)
                    >= Some(data.policy.late_from_s().into()),
            }
        };
        let ticks = (first..=last).step_by(((last - first) as usize).div_ceil(5));
        Ok(Some(Self {
            date,
            ticks: ticks
                .map(|hour| Label {
                    at: x(3600 * hour),
                    text: format!("{:02}:00", hour.rem_euclid(24)),
                })
                .collect(),
            trips: visits
                .chunk_by(|a, b| a.row_id == b.row_id)
                .map(trace)
                .collect(),
        }))
    }
}
