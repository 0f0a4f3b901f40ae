//! Each departure's old and new times, and why; and the same in sum for each route.

use schemars::JsonSchema;
use serde::Serialize;

use super::backtest::Tested;
use super::read::AsRun;
use super::segments::LongerSegment;
use crate::model::day::WEEKDAYS;
use crate::model::named_enum;
use crate::model::policy::Policy;
use crate::model::retime::plan::{LEAST_TRIPS, Plan};
use crate::model::retime::replay::Change;
use crate::model::rounding::{minutes, percent};
use crate::model::stats::Share;
use crate::model::stats::percentile::percentile;
use crate::model::words::list;

named_enum! {
    Finding {
        Changed = "changed",
        WithinTarget = "within_target",
        LateOnlyEarlier = "late_only_earlier",
        LateOnlyLater = "late_only_later",
        NotPlainlyLate = "not_plainly_late",
        TooFewTrips = "too_few_trips",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ProposedDeparture {
    pub route_id: String,
    pub direction: Option<String>,
    /// Such as 07:05.
    pub departure: String,
    pub proposed_departure: String,
    pub scheduled_run_min: f64,
    pub proposed_run_min: f64,
    pub arrival: String,
    pub proposed_arrival: String,
    pub weekdays: Vec<&'static str>,
    pub finding: Finding,
    pub why: String,
    /// On ordinary days of the earlier weeks. One run in ten is under p10, and one over p90.
    pub run_p10_min: Option<f64>,
    pub run_median_min: Option<f64>,
    pub run_p90_min: Option<f64>,
    #[serde(flatten)]
    pub tested: Tested,
    /// With a row per stop: those that get the added time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub segments: Vec<LongerSegment>,
    #[serde(skip)]
    pub minute: i64,
    #[serde(skip)]
    pub change: Change,
    /// Where it changes: its trips of the later weeks.
    #[serde(skip)]
    pub row_ids: Vec<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct ProposedRoute {
    pub route_id: String,
    pub finding: Finding,
    pub changed_count: u64,
    pub added_bus_minutes: i64,
    /// On ordinary days of the earlier weeks.
    pub earlier_late_pct: Option<f64>,
    #[serde(flatten)]
    pub tested: Tested,
    #[serde(skip)]
    pub place: usize,
}

impl Finding {
    /// `shares` are of the earlier weeks and the later.
    fn of(is_changed: bool, shares: [Share; 2], policy: &Policy) -> Self {
        match shares.map(|share| policy.meets_target(share)) {
            _ if is_changed => Self::Changed,
            _ if shares[0].total < LEAST_TRIPS as u64 || shares[1].total == 0 => Self::TooFewTrips,
            [true, true] => Self::WithinTarget,
            [false, true] => Self::LateOnlyEarlier,
            [true, false] => Self::LateOnlyLater,
            [false, false] => Self::NotPlainlyLate,
        }
    }

    /// Follows "it".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Changed => "is changed",
            Self::WithinTarget => "is not late too often",
            Self::LateOnlyEarlier => "was late too often only in the earlier weeks",
            Self::LateOnlyLater => "was late too often only in the later weeks",
            Self::NotPlainlyLate => "was late too often, but not plainly enough for a change",
            Self::TooFewTrips => "has too few trips to tell",
        }
    }
}

/// "07:05", whichever day that falls on.
fn clock(minute: i64) -> String {
    format!(
        "{:02}:{:02}",
        minute.div_euclid(60).rem_euclid(24),
        minute.rem_euclid(60)
    )
}

impl ProposedDeparture {
    pub fn of(
        run: &AsRun<'_>,
        plan: &Plan<'_>,
        own: usize,
        tested: Tested,
        segments: Vec<LongerSegment>,
    ) -> Self {
        let service = &run.service;
        let (departure, change) = (&service.departures[own], plan.replay.changes[own]);
        let runs = plan.evidence[own].iter().filter_map(|&place| {
            let trip = &service.trips[place];
            Some(departure.run_s + trip.delay_s? - trip.left_late_s)
        });
        let [run_p10_min, run_median_min, run_p90_min] =
            [10, 50, 90].map(|per_cent| percentile(runs.clone(), per_cent).map(minutes));
        let finding = Finding::of(change.is_any(), plan.shares[own], &plan.policy);
        let due_in = departure.minute + departure.run_s / 60;
        let retimed = departure
            .trips
            .iter()
            .filter(|&&place| change.is_any() && service.is_later(place));
        let weekdays = (0..7).filter(|day| departure.weekdays >> day & 1 == 1);
        Self {
            route_id: run.routes[departure.route].id.to_string(),
            direction: departure.direction.clone(),
            departure: clock(departure.minute),
            proposed_departure: clock(departure.minute + change.later_s() / 60),
            scheduled_run_min: minutes(departure.run_s),
            proposed_run_min: minutes(departure.run_s + change.longer_s),
            arrival: clock(due_in),
            proposed_arrival: clock(due_in + change.end_s() / 60),
            weekdays: weekdays.map(|day: usize| WEEKDAYS[day]).collect(),
            finding,
            why: match finding {
                Finding::Changed => {
                    reasons(run, plan, own, [run_p10_min, run_p90_min], &segments).join(" ")
                }
                _ => format!("It {}.", finding.in_words()),
            },
            run_p10_min,
            run_median_min,
            run_p90_min,
            tested,
            segments,
            minute: departure.minute,
            change,
            row_ids: retimed.map(|&place| service.trips[place].row_id).collect(),
        }
    }
}

fn reasons(
    run: &AsRun<'_>,
    plan: &Plan<'_>,
    own: usize,
    usual_runs_min: [Option<f64>; 2],
    segments: &[LongerSegment],
) -> Vec<String> {
    let (departures, changes) = (&run.service.departures, &plan.replay.changes);
    let change = changes[own];
    let mut reasons = Vec::new();
    if let Some(before) = change.pushed_by {
        let inbound = &departures[before];
        let route = match inbound.route == departures[own].route {
            true => String::new(),
            false => format!(" on {}", run.routes[inbound.route].name()),
        };
        reasons.push(format!(
            "Its bus is now due in at {}, from the {}{route}.",
            clock(inbound.minute + (inbound.run_s + changes[before].end_s()) / 60),
            clock(inbound.minute),
        ));
    }
    if change.for_layover_s > 0 {
        reasons.push(format!(
            "It waits for its bus: {} min more layover.",
            change.for_layover_s / 60
        ));
    }
    if change.for_start_s > 0 {
        reasons.push(format!(
            "It usually leaves late: start {} min later.",
            change.for_start_s / 60
        ));
    }
    if change.longer_s > 0 {
        let more = match segments {
            [] => format!("{} min more", change.longer_s / 60),
            _ => list(segments.iter().map(LongerSegment::in_words), usize::MAX),
        };
        let [quick, slow] = usual_runs_min.map(|minutes| minutes.unwrap_or_default().round());
        reasons.push(format!(
            "Most runs take {quick} to {slow} min: allow {more}."
        ));
    }
    reasons
}

impl ProposedRoute {
    /// `departures` are all of the route's.
    pub fn of(
        run: &AsRun<'_>,
        plan: &Plan<'_>,
        place: usize,
        departures: &[usize],
        tested: Tested,
    ) -> Self {
        let shares = [0, 1].map(|weeks| {
            let each = departures.iter().map(|&own| plan.shares[own][weeks]);
            each.fold(Share::default(), Share::plus)
        });
        let changed = departures
            .iter()
            .filter(|&&own| plan.replay.changes[own].is_any());
        let changed_count = changed.count() as u64;
        Self {
            route_id: run.routes[place].id.to_string(),
            finding: Finding::of(changed_count > 0, shares, &plan.policy),
            changed_count,
            added_bus_minutes: added_bus_minutes(plan, departures.iter().copied()),
            earlier_late_pct: percent(shares[0].late, shares[0].total),
            tested,
            place,
        }
    }
}

/// Of running and of layover, on the day of the week that gets most.
pub fn added_bus_minutes(plan: &Plan<'_>, departures: impl Iterator<Item = usize>) -> i64 {
    let mut days = [0; 7];
    for own in departures {
        let (change, weekdays) = (
            plan.replay.changes[own],
            plan.replay.service.departures[own].weekdays,
        );
        for (day, added_s) in days.iter_mut().enumerate() {
            *added_s += i64::from(weekdays >> day & 1) * (change.longer_s + change.for_layover_s);
        }
    }
    days.into_iter().max().unwrap_or(0) / 60
}
