//! What a review can find about a route, and the call that shows more.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::answer::checked_args::CheckedArgs;
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Object};
use crate::answer::envelope::Question;
use crate::answer::reply::Doubt;
use crate::error::Result;
use crate::model::day::DateRange;
use crate::model::named_enum;
use crate::model::policy::{Policy, Verdict, VerdictCounts};
use crate::model::stats::drift::{History, Search};
use crate::model::stats::{Share, compare_shares};
use crate::model::words::{count, number, route_in_words};
use crate::questions::figures::counts::LateShare;
use crate::questions::figures::measures::Figures;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::Selection;
use crate::questions::trips::compare::ComparePeriods;
use crate::questions::trips::explain::ExplainDelay;
use crate::questions::trips::list::ListTrips;
use crate::questions::trips::padding::on_old_timetable;
use crate::questions::trips::quality::AccountForRows;
use crate::questions::trips::route::RoutePerformance;

/// It is an item from one trip in this many, if that is more than one trip.
const CANCELLED_ONE_IN: u64 = 20;
const UNMEASURED_ONE_IN: u64 = 10;

named_enum! {
    /// The most pressing comes first.
    Kind {
        Worse = "worse",
        MissedTarget = "missed_target",
        Cancellations = "cancellations",
        Doubt = "doubt",
        EarlyRunning = "early_running",
        Coverage = "coverage",
        BetterOnPaper = "better_on_paper",
        Better = "better",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Item {
    pub kind: Kind,
    pub route_id: Option<String>,
    pub explanation: String,
    /// The call that shows more.
    tool: &'static str,
    #[schemars(with = "std::collections::BTreeMap<String, Argument>")]
    arguments: Object,
    /// The same in the terminal.
    command: String,
    /// The trips that it is about, which orders items of one kind.
    #[serde(skip)]
    size: u64,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum Argument {
    Text(String),
    Number(f64),
    Switch(bool),
    List(Vec<String>),
}

/// Collects the items of one review.
pub struct Findings<'a> {
    pub policy: &'a Policy,
    /// With the period's own dates.
    pub selection: Selection,
    pub scope: &'a Scope<'a>,
    pub baseline: Option<&'a Scope<'a>>,
    /// The period is the end of a longer one that was asked about.
    pub is_last_week: bool,
    pub items: Vec<Item>,
}

impl Findings<'_> {
    fn add(
        &mut self,
        kind: Kind,
        route: &str,
        size: u64,
        explanation: String,
        tool: &Declaration,
        more: Value,
    ) -> Result<()> {
        let mut arguments = CheckedArgs::of(&Selection {
            route_id: Some(route.into()),
            ..self.selection.clone()
        })?
        .into_fields();
        arguments.extend(more.as_object().cloned().unwrap_or_default());
        arguments.retain(|name, _| (tool.arguments)().iter().any(|known| known.name == name));
        let command = CheckedArgs::of(&arguments)?.as_command(tool, &[]);
        let explanation = format!("{} {explanation}", route_in_words(route));
        self.items.push(Item {
            kind,
            route_id: Some(route.into()),
            explanation,
            tool: tool.name,
            arguments,
            command,
            size,
        });
        Ok(())
    }

    /// Trips that lose their arrival time must read as neither an improvement nor a decline.
    pub fn weigh_change(
        &mut self,
        cx: &Context<'_>,
        route: &str,
        evidence: VerdictCounts,
        history: &History,
        search: &Search,
    ) -> Result<()> {
        let now = history.now.share;
        let before = history.before.share;
        let unmeasured = evidence.flagged_trips;
        let unknown = unmeasured + evidence.cancelled;
        let direction = compare_shares(now, before);
        let (mut kind, at_least) = match direction.is_gt() {
            true => (Kind::Worse, now.plus(Share::new(0, unmeasured))),
            false => (Kind::Better, now.plus(Share::new(unknown, unknown))),
        };
        let has_moved =
            compare_shares(at_least, before) == direction && search.has_moved(history, at_least);
        let Some(baseline) = self.baseline.filter(|_| has_moved) else {
            return Ok(());
        };
        let usual = now.total * before.late / before.total;
        let beyond_usual = now.late.abs_diff(usual);
        let own = cx.data.routes.with_id(route);
        let on_old_times = on_old_timetable(cx, &self.scope.of(cx, own)?, &baseline.of(cx, own)?)?
            .filter(|old| old.late != now.late);
        // As in a comparison: half of the difference or more goes.
        if kind == Kind::Better && on_old_times.is_some_and(|old| 2 * old.late >= now.late + usual)
        {
            kind = Kind::BetterOnPaper;
        }
        let but = on_old_times.map(|old| {
            format!(
                " Its timetable changed, and on the old times {} would be late.",
                LateShare::from(old)
            )
        });
        let explanation = format!(
            "is {}: late on {}{}, against {}{}.{}",
            kind.name().replace('_', " "),
            LateShare::from(now),
            if self.is_last_week {
                self.scope.when()
            } else {
                String::new()
            },
            LateShare::from(before),
            baseline.when(),
            but.unwrap_or_default()
        );
        self.add(
            kind,
            route,
            beyond_usual,
            explanation,
            &ComparePeriods::TOOL,
            json!({ "baseline": baseline.covered.map(DateRange::as_argument) }),
        )
    }

    /// What the period's own figures show.
    pub fn weigh_figures(&mut self, route: &str, figures: &Figures) -> Result<()> {
        let cancelled = figures.evidence.cancelled;
        let unmeasured = figures.basis.unmeasured_count;
        let ran = figures.trip_count + unmeasured;
        if figures.verdict == Verdict::MissedTarget {
            let beyond = |share: Share| {
                share
                    .late
                    .saturating_sub(self.policy.late_allowed(share.total))
            };
            let explanation = format!(
                "was late on {}. {}",
                figures.late_in_words(),
                figures.verdict_in_words(self.policy)
            );
            let excess = beyond(self.policy.judged(figures.evidence))
                .max(beyond(self.policy.best_case(figures.evidence)));
            self.add(
                Kind::MissedTarget,
                route,
                excess,
                explanation,
                &ExplainDelay::TOOL,
                json!({}),
            )?;
        }
        if cancelled > 1 && CANCELLED_ONE_IN * cancelled >= ran + cancelled {
            let explanation = format!(
                "cancelled {} of {}.",
                number(cancelled),
                count(ran + cancelled, "trip")
            );
            self.add(
                Kind::Cancellations,
                route,
                cancelled,
                explanation,
                &ListTrips::TOOL,
                json!({ "status": "cancelled" }),
            )?;
        }
        if let Some(early) = figures.far_early_departures() {
            let explanation = format!(
                "left 5 min or more early on {} of {}.",
                number(early),
                count(figures.trip_count, "trip")
            );
            self.add(
                Kind::EarlyRunning,
                route,
                early,
                explanation,
                &ListTrips::TOOL,
                json!({ "early_only": true }),
            )?;
        }
        let is_undetermined = figures.verdict == Verdict::Undetermined;
        if is_undetermined || (unmeasured > 1 && UNMEASURED_ONE_IN * unmeasured >= ran) {
            let verdict = if is_undetermined {
                format!(" {}", figures.verdict_in_words(self.policy))
            } else {
                String::new()
            };
            let explanation = format!(
                "was measured on {} of the {} that ran.{verdict}",
                number(figures.trip_count),
                count(ran, "trip")
            );
            self.add(
                Kind::Coverage,
                route,
                unmeasured,
                explanation,
                &AccountForRows::TOOL,
                json!({}),
            )?;
        }
        Ok(())
    }

    /// For a route that ran on most days of the baseline, and has no row now.
    pub fn note_silence(&mut self, route: &str, before: Share) -> Result<()> {
        let Some(baseline) = self.baseline else {
            return Ok(());
        };
        let explanation = format!(
            "has no row in the export, and had {}{}.",
            count(before.total, "trip"),
            baseline.when()
        );
        self.add(
            Kind::Coverage,
            route,
            before.total,
            explanation,
            &RoutePerformance::TOOL,
            json!({ "date_range": baseline.covered.map(DateRange::as_argument) }),
        )
    }

    pub fn note_doubt(&mut self, doubt: &Doubt) -> Result<()> {
        let explanation = format!(
            "raises a doubt about its {}: {}",
            doubt.code.subject(),
            doubt.explanation
        );
        self.add(
            Kind::Doubt,
            &doubt.route_id,
            doubt.suspect_count,
            explanation,
            &ListTrips::TOOL,
            json!({}),
        )
    }

    pub fn most_pressing_first(mut self) -> Vec<Item> {
        self.items
            .sort_by_key(|item| (item.kind, Reverse(item.size)));
        self.items
    }
}
