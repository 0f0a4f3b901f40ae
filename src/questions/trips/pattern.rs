//! Is it a pattern? Judged by ISO weeks, each with a verdict of its own.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::{DateRange, Day};
use crate::model::named_enum;
use crate::model::policy::{Policy, Verdict, VerdictCounts};
use crate::model::stats::days::Days;
use crate::model::stats::{SIGNIFICANCE, Share};
use crate::model::words::count;
use crate::questions::figures::counts::Counts;
use crate::questions::figures::disclose::{Disclosures, scan};
use crate::questions::scope::dimension;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::Grouping;

const MIN_WEEKS: usize = 3;
/// A question about one week still gets this many weeks of history, its own included.
const LOOK_BACK_WEEKS: i32 = 8;

named_enum! {
    Finding {
        CannotTellYet = "cannot_tell_yet",
        Recurring = "recurring",
        Recovered = "recovered",
        Occasional = "occasional",
        NeverMissed = "never_missed",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Pattern {
    pub finding: Finding,
    explanation: String,
    /// The whole weeks that were looked at, which may start before the dates asked for.
    dates: Option<DateRange>,
    /// Weeks that met or missed the target; the rest had too few trips or were undetermined.
    weeks_judged: usize,
    missed_weeks: Vec<String>,
}

pub fn by_week_and_day() -> Grouping {
    Grouping::counted([dimension::MONDAY.term(), dimension::DAY.term()])
}

/// Gives with it what must be said of the dates that it adds to `scope`.
pub fn find(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    disclosed: &Disclosures<'_>,
) -> Result<(Pattern, Vec<String>)> {
    let dates = scope.dates.and(scope.covered).map(|dates| {
        let last = dates.to.week();
        DateRange {
            from: dates
                .from
                .week()
                .from
                .min(last.from.plus(-7 * (LOOK_BACK_WEEKS - 1))),
            to: last.to,
        }
    });
    let history = scope.on(cx, dates)?;
    let ([by_day], in_history) = scan(cx, &history, [by_week_and_day()])?;
    let days = by_day.counts::<Day>(cx, "the pattern's days")?;
    let policy = &cx.policy;
    let mut weeks: Vec<Week> = days
        .chunk_by(|a, b| a.key == b.key)
        .map(|days| Week::of(policy, days))
        .collect();
    let all_weeks = weeks.len();
    weeks.retain(|week| week.verdict != Verdict::TooFewTrips);
    let with = |verdict| weeks.iter().filter(move |week| week.verdict == verdict);
    let mut pattern = Pattern {
        finding: classify(policy, &weeks),
        explanation: String::new(),
        dates: history.covered,
        weeks_judged: weeks.len() - with(Verdict::Undetermined).count(),
        missed_weeks: with(Verdict::MissedTarget)
            .map(|week| week.monday.week_name())
            .collect(),
    };
    pattern.explanation = pattern.explain(policy, &weeks, all_weeks);
    Ok((pattern, on_other_dates(&in_history, disclosed)))
}

/// What touched the rows of the history, beyond what the answer has `disclosed` already.
fn on_other_dates(in_history: &Disclosures<'_>, disclosed: &Disclosures<'_>) -> Vec<String> {
    let added = [
        (
            in_history.superseded.total - disclosed.superseded.total,
            "replaced by a later export",
        ),
        (
            in_history.repaired - disclosed.repaired,
            "repaired by --odd-offset",
        ),
    ];
    added
        .into_iter()
        .filter(|&(rows, _)| rows > 0)
        .map(|(rows, what)| {
            format!(
                "The pattern also rests on other dates, with {} {what}.",
                count(rows, "row")
            )
        })
        .collect()
}

struct Week {
    monday: Day,
    verdict: Verdict,
    /// Each day at its best, and at its worst.
    best: Vec<Share>,
    worst: Vec<Share>,
}

impl Week {
    fn of(policy: &Policy, days: &[Counts<Day>]) -> Self {
        let own = || days.iter().map(|day| day.evidence.without_strays());
        let all = days.iter().fold(VerdictCounts::default(), |week, day| {
            week.plus(day.evidence)
        });
        Self {
            monday: days[0].key,
            verdict: match policy.verdict(all) {
                // Trips enough ran, and were not measured. Passing over the week would hide a bad one.
                Verdict::TooFewTrips
                    if policy.worst_case(all.without_strays()).total >= policy.min_trips =>
                {
                    Verdict::Undetermined
                }
                verdict => verdict,
            },
            best: own().map(|day| policy.best_case(day)).collect(),
            worst: own().map(|day| policy.worst_case(day)).collect(),
        }
    }
}

fn misses(weeks: &[Week]) -> usize {
    weeks
        .iter()
        .filter(|week| week.verdict == Verdict::MissedTarget)
        .count()
}

/// An undetermined week counts as no miss: a good week turns undetermined more easily than a bad one.
fn mostly_missed(weeks: &[Week]) -> bool {
    misses(weeks) >= 2 && misses(weeks) * 2 >= weeks.len()
}

/// `weeks` are oldest first.
fn classify(policy: &Policy, weeks: &[Week]) -> Finding {
    let judged = weeks
        .iter()
        .filter(|week| week.verdict != Verdict::Undetermined)
        .count();
    if judged < MIN_WEEKS {
        return Finding::CannotTellYet;
    }
    let at_best =
        |weeks: &[Week]| Days::of(weeks.iter().flat_map(|week| week.best.iter().copied()));
    let chance = |weeks: &[Week]| at_best(weeks).chance_at(policy.allowed());
    // The two ways to recur share the one time in twenty.
    let recurs = |weeks: &[Week]| mostly_missed(weeks) && chance(weeks) <= 0.8 * SIGNIFICANCE;
    let latest = &weeks[weeks.len() - MIN_WEEKS..];
    let recurs_lately = misses(latest) == MIN_WEEKS && chance(latest) <= 0.2 * SIGNIFICANCE;

    let met_since = weeks
        .iter()
        .rposition(|week| week.verdict != Verdict::MetTarget)
        .map_or(0, |last| last + 1);
    let (before, since) = weeks.split_at(met_since);
    let has_improved = || {
        let at_worst = Days::of(since.iter().flat_map(|week| week.worst.iter().copied()));
        at_worst.change_since(&at_best(before)).high < 0.0
    };
    let undetermined = weeks.len() - judged;
    let could_be_worse = undetermined > 0
        && (misses(weeks) == 0 || 2 * (misses(weeks) + undetermined) >= weeks.len());
    match () {
        () if since.len() >= MIN_WEEKS && recurs(before) && has_improved() => Finding::Recovered,
        () if recurs(weeks) || recurs_lately => Finding::Recurring,
        () if could_be_worse => Finding::CannotTellYet,
        () if misses(weeks) == 0 => Finding::NeverMissed,
        () => Finding::Occasional,
    }
}

impl Pattern {
    fn explain(&self, policy: &Policy, weeks: &[Week], all_weeks: usize) -> String {
        let judged = count(self.weeks_judged as u64, "week");
        let tally = format!(
            "The target was missed in {} of {judged}",
            self.missed_weeks.len()
        );
        let sentence = match self.finding {
            Finding::CannotTellYet if self.weeks_judged >= MIN_WEEKS => {
                format!("{tally}, but whether it is a pattern cannot be told.")
            }
            Finding::CannotTellYet => format!(
                "Whether it is a pattern cannot be told yet: {judged} can be judged. It takes {} with at least {} \
                 measured trips.",
                count((MIN_WEEKS - self.weeks_judged) as u64, "more week"),
                policy.min_trips
            ),
            Finding::Recurring => {
                format!("{tally}, by more than chance explains: it is a pattern.")
            }
            Finding::Recovered => {
                format!("{tally}: it was a pattern, but the last {MIN_WEEKS} weeks all met it.")
            }
            Finding::Occasional if mostly_missed(weeks) => {
                format!(
                    "{tally}, but a route that keeps to it could do that by chance, so it is not called a pattern."
                )
            }
            Finding::Occasional => format!("{tally}: now and then, but not a pattern."),
            Finding::NeverMissed => format!("The target was met in all {judged}."),
        };
        match all_weeks - self.weeks_judged {
            0 => sentence,
            others => format!(
                "{sentence} {} had too few trips or too many flagged ones to judge.",
                count(others as u64, "other week")
            ),
        }
    }
}
