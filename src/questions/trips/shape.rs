//! Is a miss chronic, or the work of a bad day?

use schemars::JsonSchema;
use serde::Serialize;

use super::pattern::Finding;
use crate::model::day::Day;
use crate::model::named_enum;
use crate::model::policy::{Policy, VerdictCounts};
use crate::model::stats::SIGNIFICANCE;
use crate::model::stats::days::Days;
use crate::model::words::{count, number};
use crate::questions::figures::counts::{Counts, LateDays, LateShare};

const MIN_DAYS: u64 = 3;

named_enum! {
    Shape {
        Chronic = "chronic",
        OneBadDay = "one_bad_day",
        SeveralBadDays = "several_bad_days",
        WithinTarget = "within_target",
        CannotBeTold = "cannot_be_told",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Shaped {
    shape: Shape,
    /// True where a route that keeps to the target would do this badly at most one time in twenty.
    beyond_chance: bool,
    #[serde(flatten)]
    days: LateDays,
}

impl Shaped {
    /// `without_worst_day` is all the other days' trips. It is chronic only if `pattern` allows that.
    pub fn of(
        policy: &Policy,
        evidence: VerdictCounts,
        days: LateDays,
        each_day: &[Counts<Day>],
        without_worst_day: Option<VerdictCounts>,
        pattern: Finding,
    ) -> Self {
        let at_best = Days::of(
            each_day
                .iter()
                .map(|day| policy.best_case(day.evidence.without_strays())),
        );
        let is_within = |evidence| {
            policy.meets_target(policy.judged(evidence))
                && policy.meets_target(policy.best_case(evidence))
        };
        let beyond_chance = !is_within(evidence)
            && (pattern == Finding::Recurring
                || at_best.chance_at(policy.allowed()) <= SIGNIFICANCE);
        let may_be_chronic =
            beyond_chance && matches!(pattern, Finding::Recurring | Finding::CannotTellYet);
        let shape = match () {
            () if policy.judged(evidence).total < policy.min_trips => Shape::CannotBeTold,
            () if is_within(evidence) => Shape::WithinTarget,
            () if days.service_days < MIN_DAYS => Shape::CannotBeTold,
            () if may_be_chronic && 2 * days.late_days >= days.service_days => Shape::Chronic,
            () if 2 * days.late_days < days.service_days
                && without_worst_day.is_some_and(is_within) =>
            {
                Shape::OneBadDay
            }
            () => Shape::SeveralBadDays,
        };
        Self {
            shape,
            beyond_chance,
            days,
        }
    }

    /// A sentence with a space before it, or nothing.
    pub fn in_words(&self, without_worst_day: Option<(Day, LateShare)>) -> String {
        let days = format!(
            "{} of {}",
            number(self.days.late_days),
            count(self.days.service_days, "day")
        );
        match (self.shape, without_worst_day) {
            (Shape::Chronic, _) => {
                format!(" It is chronic, not one bad day: the target was missed on {days}.")
            }
            (Shape::OneBadDay, Some((day, share))) if self.days.late_days > 1 => format!(
                " The target was missed on {days}, but one day tips the whole: without {day} it was late on {share}."
            ),
            (Shape::OneBadDay, Some((day, share))) => {
                format!(
                    " It is one bad day: without {day} it was late on {share}, within the target."
                )
            }
            (Shape::SeveralBadDays, _) if self.beyond_chance => {
                format!(" The target was missed on {days}, and no single day explains it.")
            }
            (Shape::SeveralBadDays, _) => {
                format!(
                    " The target was missed on {days}, which a route that keeps to it could do by chance."
                )
            }
            (Shape::CannotBeTold, _) => {
                format!(
                    " Under {MIN_DAYS} service days, a chronic problem cannot be told from a bad day."
                )
            }
            _ => String::new(),
        }
    }
}
