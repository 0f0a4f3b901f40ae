//! The answers behind one late route's section.

use serde::Serialize;

use super::line_charts::LineCharts;
use crate::answer::envelope::{Answer, Question, ask};
use crate::answer::page::Page;
use crate::answer::refusal::{Outcome, or_refusal};
use crate::error::Result;
use crate::questions::scope::selection::Selection;
use crate::questions::timetable::delivered::{Delivered, ServiceDelivered};
use crate::questions::trips::bus_or_route::BusOrRoute;
use crate::questions::trips::challenge::{Challenge, ChallengeVerdict};
use crate::questions::trips::compare::{ComparePeriods, Comparison};
use crate::questions::trips::detail::Detail;
use crate::questions::trips::explain::{ExplainDelay, MinutesLost};
use crate::questions::trips::list::ListTrips;
use crate::questions::trips::route::{Performance, RoutePerformance};
use crate::store::dataset::Dataset;

const TRIPS_IN_FULL: usize = 10;
const TRIPS_IN_BRIEF: usize = 3;

/// Late routes after these get a few lines each, so that a large network's report stays a brief.
const FULL_SECTIONS: usize = 8;

#[derive(Serialize)]
pub struct Section {
    number: usize,
    minutes_lost: Option<MinutesLost>,
    trips: Vec<Detail>,
    challenge: Challenge,
    delivery: Option<Delivered>,
    full: Option<Full>,
    line: Option<LineCharts>,
}

#[derive(Serialize)]
struct Full {
    performance: Answer<Performance>,
    bus_or_route: BusOrRoute,
    /// Empty unless it is a finding.
    knock_on: String,
    change: Option<Comparison>,
}

impl Section {
    /// `number` counts from 1.
    pub fn of(
        data: &Dataset,
        route: &Selection,
        number: usize,
        has_baseline: bool,
    ) -> Outcome<Self> {
        let is_full = number <= FULL_SECTIONS;
        let worst = ListTrips {
            late_only: true,
            worst_first: true,
            without_excepted: true,
            selection: route.clone(),
            ..ListTrips::default()
        };
        let shown = Page::first(if is_full {
            TRIPS_IN_FULL
        } else {
            TRIPS_IN_BRIEF
        });
        let delivered = ServiceDelivered {
            route_id: route.route_id.clone(),
            date_range: route.date_range.clone(),
        };
        let challenge = ask(
            &ChallengeVerdict {
                selection: route.clone(),
            },
            data,
            Page::first(1),
        )?
        .body;
        Ok(Self {
            number,
            line: is_full
                .then(|| LineCharts::of(data, route, challenge.worst_day()))
                .transpose()?
                .flatten(),
            minutes_lost: MinutesLost::alone(data, route)?,
            trips: ask(&worst, data, shown)?.body.trips,
            challenge,
            delivery: unless_refused(data, &delivered)?,
            full: is_full
                .then(|| Full::of(data, route, has_baseline))
                .transpose()?,
        })
    }
}

impl Full {
    fn of(data: &Dataset, route: &Selection, has_baseline: bool) -> Outcome<Self> {
        let explain = ExplainDelay {
            selection: route.clone(),
            include_notes: false,
        };
        let compare = ComparePeriods {
            selection: route.clone(),
            baseline: None,
        };
        let explained = ask(&explain, data, Page::WHOLE)?.body;
        Ok(Self {
            performance: ask(
                &RoutePerformance {
                    selection: route.clone(),
                },
                data,
                Page::WHOLE,
            )?,
            knock_on: explained.knock_on.sentence(),
            bus_or_route: explained.bus_or_route,
            change: if has_baseline {
                unless_refused(data, &compare)?
            } else {
                None
            },
        })
    }
}

fn unless_refused<Q: Question>(data: &Dataset, question: &Q) -> Result<Option<Q::Body>> {
    Ok(or_refusal(ask(question, data, Page::first(1)))?
        .ok()
        .map(|answer| answer.body))
}
