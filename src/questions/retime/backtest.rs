//! The later weeks as they ran, and replayed on the proposed times.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::deductions::Deductions;
use super::read::{AsRun, direction};
use crate::answer::context::Context;
use crate::model::day::{DateRange, Day};
use crate::model::policy::Policy;
use crate::model::retime::replay::Replay;
use crate::model::rounding::percent;
use crate::model::stats::Share;
use crate::model::stats::days::Days;
use crate::questions::figures::measures::Interval;
use crate::store::sql;
use crate::store::statement::json_list;

/// A trip that arrives this early or more has had time to spare.
pub const EARLY_S: i64 = 300;

/// Measured trips of the later weeks that no exception covers.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Tested {
    pub trip_count: u64,
    pub late_count: u64,
    pub late_pct: Option<f64>,
    pub proposed_late_count: u64,
    pub proposed_late_pct: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Backtest {
    pub dates: DateRange,
    #[serde(flatten)]
    pub tested: Tested,
    /// The 95% interval for proposed_late_pct.
    proposed_late_pct_interval: Option<Interval>,
    /// Trips that arrive 5 minutes early or more.
    pub early_pct: Option<f64>,
    pub proposed_early_pct: Option<f64>,
    /// With a row per stop: early visits on the way, on the departures that change.
    pub early_visit_pct: Option<f64>,
    pub proposed_early_visit_pct: Option<f64>,
    /// Trips whose bus, standing in for the usual one, would be due in after they are due out.
    pub clash_count: u64,
    /// With a contract and a change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deductions: Option<Deductions>,
}

/// The same for each departure and each route.
pub struct Parts {
    pub departures: Vec<Tested>,
    pub routes: Vec<Tested>,
}

impl Tested {
    fn add(&mut self, [is_late, would_be_late]: [bool; 2]) {
        self.trip_count += 1;
        self.late_count += u64::from(is_late);
        self.proposed_late_count += u64::from(would_be_late);
    }

    fn work_out_shares(&mut self) {
        self.late_pct = percent(self.late_count, self.trip_count);
        self.proposed_late_pct = percent(self.proposed_late_count, self.trip_count);
    }
}

impl Backtest {
    pub fn of(run: &AsRun<'_>, replay: &Replay<'_>, policy: &Policy) -> (Self, Parts) {
        let service = &run.service;
        let mut parts = Parts {
            departures: vec![Tested::default(); service.departures.len()],
            routes: vec![Tested::default(); run.routes.len()],
        };
        let mut tested = Tested::default();
        let mut days = BTreeMap::<Day, Share>::new();
        let (mut early, mut clash_count) = ([0; 2], 0);
        for (place, trip) in service.trips.iter().enumerate() {
            if !service.is_later(place) {
                continue;
            }
            clash_count += u64::from(replay.clashes(place));
            let (Some(delay_s), Some(replayed), false) =
                (trip.delay_s, replay.trip(place), trip.is_excused)
            else {
                continue;
            };
            let delays = [delay_s, replayed.delay_s];
            let late = delays.map(|delay_s| delay_s >= i64::from(policy.late_from_s()));
            let route = service.departures[trip.departure].route;
            parts.departures[trip.departure].add(late);
            parts.routes[route].add(late);
            if run.is_asked(route) {
                tested.add(late);
                let day = days.entry(trip.day).or_default();
                *day = day.plus(Share::new(late[1].into(), 1));
                for (count, delay_s) in early.iter_mut().zip(delays) {
                    *count += u64::from(-delay_s >= EARLY_S);
                }
            }
        }
        let each = parts.departures.iter_mut().chain(&mut parts.routes);
        each.chain([&mut tested]).for_each(Tested::work_out_shares);
        let backtest = Self {
            dates: run.later,
            tested,
            proposed_late_pct_interval: Days::of(days.into_values()).interval().map(Into::into),
            early_pct: percent(early[0], tested.trip_count),
            proposed_early_pct: percent(early[1], tested.trip_count),
            early_visit_pct: None,
            proposed_early_visit_pct: None,
            clash_count,
            deductions: None,
        };
        (backtest, parts)
    }
}

/// Puts in the script the query that gives the same counts. SQLite would take many seconds over a large file.
pub fn note_replay(cx: &Context<'_>, run: &AsRun<'_>, replay: &Replay<'_>) {
    let changed = run
        .service
        .departures
        .iter()
        .zip(&replay.changes)
        .filter(|(_, change)| change.is_any());
    let changes = changed.map(|(own, change)| {
        let route = run.routes[own.route].id.as_str();
        (
            route,
            &own.direction,
            own.minute,
            own.run_s,
            change.longer_s,
            change.later_s(),
            change.for_start_s,
        )
    });
    let habits = run.routes.iter().zip(&run.service.habits);
    let habits = habits.map(|(route, habits)| (route.id.as_str(), habits.turn_s, habits.start_s));
    let parameters = [
        (":changes", json_list(Vec::from_iter(changes))),
        (":habits", json_list(Vec::from_iter(habits))),
        (":test_from", run.later.from.to_string().into()),
    ];
    let statement = run
        .rows
        .statement(sql!("retime/replay.sql"), &[direction(cx)], &[]);
    cx.note(&statement, &run.rows.parameters(cx, &parameters));
}
