//! What is the least change to the timetable that would meet the target?

use std::cmp::Reverse;

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::backtest::{self, Backtest, Parts};
use super::deductions::Deductions;
use super::departures::{Finding, ProposedDeparture, ProposedRoute, added_bus_minutes};
use super::read::AsRun;
use super::segments::AlongStops;
use super::sentences::Proposed;
use crate::answer::argument::{CURSOR, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::{TRIPS, WHOLE_TRIPS};
use crate::model::day::DateRange;
use crate::model::retime::plan::{LEAST_TRIPS, Plan};
use crate::model::retime::replay::Change;
use crate::questions::figures::disclose::judge;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection};

const TOOL: Declaration = Declaration {
    name: "propose_timetable",
    command: "retime",
    title: "What timetable would meet the target?",
    description: "The least change of run time, layover or departure time that would meet the target, for a route or \
                  the network. Made from earlier weeks and tested on later ones; needs four.",
    example: "12",
    arguments: || vec![ROUTE, DATE_RANGE, LIMIT, CURSOR],
    needs: &[TRIPS],
    shows: &[
        Show::List {
            title: "Departures, with run times in min and the later weeks' late %",
            path: "departures",
            columns: &[
                ("Route", "route_id"),
                ("Leaves", "departure"),
                ("New", "proposed_departure"),
                ("Run", "scheduled_run_min"),
                ("New", "proposed_run_min"),
                ("Late", "late_pct"),
                ("New", "proposed_late_pct"),
                ("Why", "why"),
            ],
        },
        Show::List {
            title: "Routes",
            path: "routes",
            columns: &[
                ("Route", "route_id"),
                ("Changes", "changed_count"),
                ("Bus-min", "added_bus_minutes"),
                ("Earlier late %", "earlier_late_pct"),
                ("Later", "late_pct"),
                ("New", "proposed_late_pct"),
                ("Finding", "finding"),
            ],
        },
    ],
};

#[derive(Serialize, JsonSchema)]
pub struct Proposal {
    pub route_id: Option<String>,
    /// The earlier weeks.
    made_from: DateRange,
    /// Departures with a new run time or departure time.
    pub changed_count: u64,
    /// Of running and layover, on a full day.
    added_bus_minutes: i64,
    /// The later weeks as they ran, and replayed on the proposed times.
    pub backtest: Backtest,
    /// Those that change, the worst route's first; then the others of the route asked about, or of each that changes.
    pub departures: Vec<ProposedDeparture>,
    /// Those that change come first, and then the most often late.
    pub routes: Vec<ProposedRoute>,
}

impl Proposal {
    /// The first so many departures, by route and then by time.
    pub fn in_timetable_order(&self, most: usize) -> Vec<&ProposedDeparture> {
        let mut departures = Vec::from_iter(self.departures.iter().take(most));
        let mut places = HashMap::default();
        for (place, own) in departures.iter().copied().enumerate() {
            places.entry(&own.route_id).or_insert(place);
        }
        departures.sort_by_key(|own| (places[&own.route_id], own.minute));
        departures
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct ProposeTimetable {
    #[serde(flatten)]
    pub selection: Selection,
}

impl Question for ProposeTimetable {
    const TOOL: Declaration = TOOL;
    type Body = Proposal;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Proposal>> {
        let scope = Scope::choose(cx, &self.selection)?;
        let run = AsRun::read(cx, &scope)?;
        let mut plan = Plan::make(&run.service, cx.policy);
        cx.conditions.watch.check()?;
        if let Some(route) = run.asked {
            plan.keep_to(route);
        }
        let all = &run.service.departures;
        let can_change = |own: usize| {
            all[own].weekdays != 0
                && run.is_asked(all[own].route)
                && plan.evidence[own].len() >= LEAST_TRIPS
        };
        if !(0..all.len()).any(can_change) {
            return Err(scope.refusal(
                format!(
                    "No departure that is still in the timetable was measured {LEAST_TRIPS} times in the earlier weeks, {}.",
                    run.earlier
                ),
                "Ask about more weeks, or only about those since the timetable last changed.",
            ));
        }

        let (mut backtest, tested) = Backtest::of(&run, &plan.replay, &cx.policy);
        backtest::note_replay(cx, &run, &plan.replay);
        if plan.replay.changes.iter().any(Change::is_any) {
            backtest.deductions = Deductions::of(cx, &run, &plan.replay)?;
        }
        let along = match cx.data.capabilities.has(WHOLE_TRIPS) {
            true => AlongStops::of(cx, &plan)?,
            false => AlongStops::default(),
        };
        [backtest.early_visit_pct, backtest.proposed_early_visit_pct] = along.early_pct;

        let (routes, departures) = in_order(&run, &plan, &tested, along);
        let changed_count = departures.partition_point(|own| own.finding == Finding::Changed);

        let proposed = Proposed {
            run: &run,
            policy: &cx.policy,
            changed: &departures[..changed_count],
            routes: &routes,
            backtest: &backtest,
            added_bus_minutes: added_bus_minutes(&plan, 0..all.len()),
        };
        let summary = proposed.summary();
        let mut remarks = Remarks::default();
        remarks.extend(proposed.caveats());
        let proposal = Proposal {
            route_id: scope.route.map(|route| route.id.to_string()),
            made_from: run.earlier,
            changed_count: changed_count as u64,
            added_bus_minutes: proposed.added_bus_minutes,
            backtest,
            departures: remarks.page_of(cx.page, "departures", departures),
            routes: remarks.page_of(cx.page, "routes", routes),
        };
        let ([], disclosures) = judge(cx, &scope, [])?;
        Ok(disclosures.reply(cx, remarks, summary, proposal)?)
    }
}

/// The two lists of a [`Proposal`].
fn in_order(
    run: &AsRun<'_>,
    plan: &Plan<'_>,
    tested: &Parts,
    mut along: AlongStops,
) -> (Vec<ProposedRoute>, Vec<ProposedDeparture>) {
    let all = &run.service.departures;
    let mut of_route = vec![Vec::new(); run.routes.len()];
    for (own, departure) in all.iter().enumerate() {
        of_route[departure.route].push(own);
    }
    let mut routes = Vec::new();
    for (place, departures) in of_route.iter_mut().enumerate() {
        departures.sort_by_key(|&own| (all[own].minute, &all[own].direction, all[own].run_s));
        let route = ProposedRoute::of(run, plan, place, departures, tested.routes[place]);
        if route.changed_count > 0 || run.is_asked(place) && !departures.is_empty() {
            routes.push(route);
        }
    }
    routes.sort_by_key(|route| {
        let late = route.tested.late_count * 1_000_000 / route.tested.trip_count.max(1);
        (
            !run.is_asked(route.place),
            route.changed_count == 0,
            Reverse(late),
        )
    });

    let mut departures = Vec::new();
    for route in routes
        .iter()
        .filter(|route| route.changed_count > 0 || run.asked.is_some())
    {
        for &own in of_route[route.place]
            .iter()
            .filter(|&&own| all[own].weekdays != 0)
        {
            let segments = along.segments.remove(&own).unwrap_or_default();
            departures.push(ProposedDeparture::of(
                run,
                plan,
                own,
                tested.departures[own],
                segments,
            ));
        }
    }
    departures.sort_by_key(|own| own.finding != Finding::Changed);
    (routes, departures)
}
