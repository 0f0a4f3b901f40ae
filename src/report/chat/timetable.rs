//! Each departure's spread of run times, against its old and new allowance.

use serde::Serialize;

use super::card::{Asked, Drawn, MAX_ROWS};
use crate::answer::refusal::Outcome;
use crate::questions::retime::departures::ProposedDeparture;
use crate::questions::retime::propose::{Proposal, ProposeTimetable};
use crate::report::scale::Axis;

#[derive(Serialize)]
struct Chart<'a> {
    proposal: &'a Proposal,
    departures: Vec<&'a ProposedDeparture>,
    departure_count: usize,
    axis: Axis,
}

impl Drawn for ProposeTimetable {
    fn draw(&self, proposal: Proposal, asked: &Asked<'_>) -> Outcome<String> {
        let departures = proposal.in_timetable_order(MAX_ROWS);
        let runs = departures.iter().flat_map(|own| {
            [
                own.run_p10_min,
                own.run_p90_min,
                Some(own.scheduled_run_min),
                Some(own.proposed_run_min),
            ]
        });
        let runs = Vec::from_iter(runs.flatten());
        let least = runs.iter().copied().reduce(f64::min).unwrap_or(1.0) - 1.0;
        let most = runs.into_iter().fold(least, f64::max) + 1.0;
        let chart = Chart {
            axis: Axis::between(least, most, 5.0),
            proposal: &proposal,
            departures,
            departure_count: asked.total("departures"),
        };
        asked.lay_out("timetable.html", chart)
    }
}
