//! Early, on time and late at stops, and for a route the delay along each direction.

use serde::Serialize;

use super::card::{Asked, Drawn, MAX_ROWS};
use crate::answer::refusal::Outcome;
use crate::questions::stops::performance::{StopFigures, StopPerformance};
use crate::report::line_charts::{Line, directions};

const DIRECTIONS_SHOWN: usize = 4;

#[derive(Serialize)]
struct Chart {
    lines: Vec<Line>,
    found: StopFigures,
    window: String,
    finding: String,
    max_rows: usize,
    route_count: usize,
    stop_count: usize,
    drawn_count: usize,
}

impl Drawn for StopPerformance {
    fn draw(&self, found: StopFigures, asked: &Asked<'_>) -> Outcome<String> {
        let slow = found.segments.iter().find(|segment| segment.is_slow);
        let drawn = Vec::from_iter(directions(&found.stops).take(DIRECTIONS_SHOWN));
        let chart = Chart {
            lines: drawn
                .iter()
                .map(|stops| Line::of(stops, &found.stops, slow, MAX_ROWS))
                .collect(),
            drawn_count: drawn.iter().map(|stops| stops.len()).sum(),
            window: asked.policy.stop_window.to_string(),
            finding: found.where_time_goes.clone(),
            max_rows: MAX_ROWS,
            route_count: asked.total("routes"),
            stop_count: asked.total("stops"),
            found,
        };
        asked.lay_out("stops.html", chart)
    }
}
