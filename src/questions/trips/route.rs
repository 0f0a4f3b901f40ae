//! Was this route late, and by how much?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pattern::{self, Pattern};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::TRIPS;
use crate::questions::figures::counts::LateDays;
use crate::questions::figures::disclose::judge;
use crate::questions::figures::measures::{Figures, Interval, Riders};
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, THRESHOLD, with_filters};
use crate::store::grouping::{Grouping, Measure};

const TOOL: Declaration = Declaration {
    name: "get_route_performance",
    command: "route",
    title: "Was a route late, and by how much?",
    description: "Start here for any question about one route's punctuality. Gives the verdict against the sealed \
                  target, late trips out of measured trips, the median, 90th-percentile and worst delay, late days, \
                  what was excluded, and whether it is a pattern over weeks. For the whole network, call rank_routes.",
    example: "12 --date-range \"this week\"",
    arguments: || with_filters(&[ROUTE.required(), DATE_RANGE, THRESHOLD], &[]),
    needs: &[TRIPS],
    shows: &[Show::Facts(&[
        ("Route", "route_id"),
        ("Label", "route_label"),
        ("Verdict", "verdict"),
        ("Measured trips", "trip_count"),
        ("Late", "late_count"),
        ("Late %", "late_pct"),
        ("On time %", "on_time_pct"),
        ("Official late %", "official/late_pct"),
        ("Adjusted late %", "adjusted/late_pct"),
        ("Median delay, min", "median_delay_min"),
        ("9 in 10 within, min", "p90_delay_min"),
        ("Worst delay, min", "max_delay_min"),
        ("Near misses", "near_miss_count"),
        ("Late days", "late_days"),
        ("Service days", "service_days"),
        ("Seats on late trips", "seats_on_late_trips"),
        ("Riders' minutes lost", "rider_minutes_lost"),
        ("Cancelled", "cancelled_count"),
        ("Coverage %", "coverage_pct"),
        ("Excluded rows", "flagged_or_excluded_count"),
        ("Pattern", "pattern/explanation"),
    ])],
};

#[derive(Serialize, JsonSchema)]
pub struct Performance {
    route_id: String,
    route_label: Option<String>,
    #[serde(flatten)]
    figures: Figures,
    /// The 95% interval for late_pct, allowing for trips on one day being alike.
    late_pct_interval: Option<Interval>,
    target_pct: f64,
    #[serde(flatten)]
    days: LateDays,
    #[serde(flatten)]
    riders: Riders,
    pattern: Pattern,
}

#[derive(Default, Serialize, Deserialize)]
pub struct RoutePerformance {
    #[serde(flatten)]
    pub selection: Selection,
}

impl Question for RoutePerformance {
    const TOOL: Declaration = TOOL;
    type Body = Performance;

    fn threshold_min(&self) -> Option<f64> {
        self.selection.late_threshold_min
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Performance>> {
        let (scope, route) = Scope::choose_route(cx, &self.selection)?;
        let groupings = [
            Grouping::measured(None),
            pattern::by_week_and_day(),
            Grouping::by_route(Measure::Daily),
        ];
        let ([all, by_day, daily], disclosures) = judge(cx, &scope, groupings)?;
        let ((figures, (pattern, of_other_dates)), (days, spread)) = cx.both(
            scope.row_count(),
            |cx| {
                let figures = all.figures(cx, &disclosures, ["answer", ""])?.total;
                Ok((figures, pattern::find(cx, &scope, &disclosures)?))
            },
            |cx| {
                Ok((
                    by_day.late_days(cx, "answer")?,
                    daily.days_by_route(cx)?.into_values().next(),
                ))
            },
        )?;

        let mut remarks = Remarks::default();
        remarks.extend(figures.exclusions(&scope));
        remarks.extend(of_other_dates);
        let summary = figures.summary(&scope, &cx.policy);
        let performance = Performance {
            route_id: route.id.to_string(),
            route_label: route.label(),
            late_pct_interval: spread.and_then(|days| days.interval()).map(Into::into),
            target_pct: cx.policy.target_pct(),
            days,
            riders: figures.riders,
            pattern,
            figures,
        };
        Ok(disclosures.reply(cx, remarks, summary, performance)?)
    }
}
