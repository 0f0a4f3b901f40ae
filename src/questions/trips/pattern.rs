//! Is it a pattern? Judged by ISO weeks, each with a verdict of its own.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::{DateRange, Day};
use crate::model::named_enum;
use crate::model::policy::Verdict;
use crate::model::words::count;
use crate::questions::figures::disclose::{Disclosures, scan};
use crate::questions::scope::rows::Scope;
use crate::store::grouping::{Grouping, Term};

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
    finding: Finding,
    explanation: String,
    /// The whole weeks that were looked at, which may start before the dates asked for.
    dates: Option<DateRange>,
    /// Weeks that met or missed the target; the rest had too few trips or were undetermined.
    weeks_judged: usize,
    missed_weeks: Vec<String>,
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
    let monday = Term::new("service_date", "date({}, '-6 days', 'weekday 1')");
    let ([by_week], in_history) = scan(cx, &history, [Grouping::counted([monday])])?;
    let weeks = by_week.counts::<Day>(cx, "the pattern's weeks")?;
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
    let caveats = added
        .into_iter()
        .filter(|&(rows, _)| rows > 0)
        .map(|(rows, what)| {
            format!(
                "The pattern also rests on other dates, with {} {what}.",
                count(rows, "row")
            )
        });
    let judged: Vec<(Day, bool)> = weeks
        .iter()
        .filter_map(|week| match week.verdict {
            Verdict::MissedTarget => Some((week.key, true)),
            Verdict::MetTarget => Some((week.key, false)),
            Verdict::Undetermined | Verdict::TooFewTrips => None,
        })
        .collect();
    let missed: Vec<bool> = judged.iter().map(|week| week.1).collect();
    let finding = classify(&missed);
    let pattern = Pattern {
        finding,
        explanation: explain(
            finding,
            &missed,
            weeks.len() - judged.len(),
            cx.policy.min_trips,
        ),
        dates: history.covered,
        weeks_judged: judged.len(),
        missed_weeks: judged
            .iter()
            .filter(|week| week.1)
            .map(|week| week.0.week_name())
            .collect(),
    };
    Ok((pattern, caveats.collect()))
}

/// `missed` is by week, oldest first.
fn classify(missed: &[bool]) -> Finding {
    let misses = |weeks: &[bool]| weeks.iter().filter(|&&missed| missed).count();
    let recurs = |weeks: &[bool]| misses(weeks) >= 2 && misses(weeks) * 2 >= weeks.len();
    let through_last_miss = &missed[..missed
        .iter()
        .rposition(|&missed| missed)
        .map_or(0, |last| last + 1)];
    match () {
        () if missed.len() < MIN_WEEKS => Finding::CannotTellYet,
        () if through_last_miss.is_empty() => Finding::NeverMissed,
        () if missed.len() - through_last_miss.len() >= MIN_WEEKS && recurs(through_last_miss) => {
            Finding::Recovered
        }
        () if recurs(missed) || misses(&missed[missed.len() - MIN_WEEKS..]) == MIN_WEEKS => {
            Finding::Recurring
        }
        () => Finding::Occasional,
    }
}

fn explain(finding: Finding, missed: &[bool], unjudged: usize, min_trips: u64) -> String {
    let weeks = count(missed.len() as u64, "week");
    let tally = format!(
        "The target was missed in {} of {weeks}",
        missed.iter().filter(|&&missed| missed).count()
    );
    let sentence = match finding {
        Finding::CannotTellYet => format!(
            "Whether it is a pattern cannot be told yet: {weeks} can be judged. {} with at least {min_trips} clean \
             trips would settle it.",
            count((MIN_WEEKS - missed.len()) as u64, "more week")
        ),
        Finding::Recurring => format!("{tally}: it is a pattern."),
        Finding::Recovered => {
            format!("{tally}: it was a pattern, but the last {MIN_WEEKS} weeks all met it.")
        }
        Finding::Occasional => format!("{tally}: now and then, but not a pattern."),
        Finding::NeverMissed => format!("The target was met in all {weeks}."),
    };
    match unjudged {
        0 => sentence,
        _ => format!(
            "{sentence} {} had too few trips or too many flagged ones to judge.",
            count(unjudged as u64, "other week")
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documented_rule() {
        for (weeks, expected) in [
            ("xx", Finding::CannotTellYet),
            ("...", Finding::NeverMissed),
            ("x.x", Finding::Recurring),
            (".x.", Finding::Occasional),
            ("x..x..", Finding::Occasional),
            ("xxx...", Finding::Recovered),
            ("x...", Finding::Occasional),
            (".......xxx", Finding::Recurring),
        ] {
            assert_eq!(
                classify(&weeks.chars().map(|week| week == 'x').collect::<Vec<_>>()),
                expected,
                "{weeks}"
            );
        }
    }
}
