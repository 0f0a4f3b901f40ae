//! The sentences that state a set of figures.

use super::disclose::Summary;
use super::measures::{Figures, Measures, Official};
use crate::answer::caveat::{Caveat, Pointer};
use crate::model::policy::{Policy, Treatment, Verdict};
use crate::model::words::{agree, count, list, number};
use crate::questions::scope::rows::Scope;

/// Fewer early departures than one trip in this many go unsaid, unless one left five minutes early.
const EARLY_WORTH_SAYING: u64 = 10;

impl Measures {
    /// "3 cancelled trips and 1 unmeasured trip", of those that are treated so.
    pub fn treated_in_words(&self, policy: &Policy, treatment: Treatment) -> String {
        let strays = policy.strays(self.evidence);
        let kinds = [
            (
                policy.cancelled,
                self.evidence.cancelled,
                "cancelled trip",
                "",
            ),
            (
                policy.unmeasured,
                self.basis.unmeasured_count,
                "unmeasured trip",
                "",
            ),
            (
                Treatment::Doubtful,
                strays.may_be_late.max(strays.may_be_on_time),
                "row",
                " with no route or date",
            ),
            (
                Treatment::Doubtful,
                self.evidence.close_on_time + self.evidence.close_late,
                "trip",
                " too close to call",
            ),
        ];
        let named = kinds
            .into_iter()
            .filter(|&(own, trips, ..)| own == treatment && trips > 0);
        list(
            named.map(|(_, trips, noun, rest)| count(trips, noun) + rest),
            kinds.len(),
        )
    }

    /// What makes a miss, beside the measured trips that were late.
    pub fn other_causes_in_words(&self, policy: &Policy) -> String {
        let seen_late = self.evidence.seen_late;
        let against =
            Some(self.treated_in_words(policy, Treatment::Against)).filter(|text| !text.is_empty());
        let flagged = (seen_late > 0 && policy.unmeasured == Treatment::Doubtful)
            .then(|| count(seen_late, "flagged trip") + " that arrived late");
        list(against.into_iter().chain(flagged), 2)
    }

    pub fn verdict_in_words(&self, policy: &Policy) -> String {
        let target = policy.target_in_words();
        let against = self.treated_in_words(policy, Treatment::Against);
        let judged = policy.judged(self.evidence);
        let verb = if self.verdict == Verdict::MetTarget {
            "meets"
        } else {
            "misses"
        };
        let seen_late = self.evidence.seen_late;
        let best = policy.best_case(self.evidence);
        match self.verdict {
            Verdict::MissedTarget if seen_late > 0 && policy.unmeasured == Treatment::Doubtful => {
                format!(
                    "{} arrived late too, so at least {} of {} {} not on time, which misses {target}.",
                    count(seen_late, "flagged trip"),
                    number(best.late),
                    number(best.total),
                    agree(best.late, "was", "were")
                )
            }
            Verdict::TooFewTrips => format!(
                "{} {} too few for a verdict; it takes {}.",
                count(judged.total, "trip"),
                agree(judged.total, "is", "are"),
                policy.min_trips
            ),
            Verdict::Undetermined => self.undetermined_in_words(policy),
            _ if against.is_empty() => format!("That {verb} {target}."),
            _ => format!(
                "With {against}, {} of {} {} not on time, which {verb} {target}.",
                number(judged.late),
                number(judged.total),
                agree(judged.late, "was", "were")
            ),
        }
    }

    /// What is known comes first.
    fn undetermined_in_words(&self, policy: &Policy) -> String {
        let target = policy.target_in_words();
        let coverage = self.basis.coverage_pct.unwrap_or_default();
        let known = match self.basis.measured_verdict {
            Verdict::TooFewTrips => format!("Against {target}"),
            measured => format!(
                "The measured trips, {coverage}% of those that ran, {} {target}, but",
                if measured == Verdict::MetTarget {
                    "meet"
                } else {
                    "miss"
                }
            ),
        };
        let needed = self
            .basis
            .late_unmeasured_to_miss
            .filter(|&trips| trips > 0);
        format!(
            "{known} the verdict is undetermined: {} could tip it.{}",
            self.treated_in_words(policy, Treatment::Doubtful),
            needed
                .map(|trips| format!(
                    " If {} of them had been late, it would have missed.",
                    number(trips)
                ))
                .unwrap_or_default()
        )
    }

    fn cancellations_in_words(&self) -> Option<String> {
        let cancelled = self.cancelled_count.filter(|&trips| trips > 0)?;
        Some(format!(
            "{} {} cancelled; {}% of all scheduled trips in the export ran on time.",
            count(cancelled, "trip"),
            agree(cancelled, "was", "were"),
            self.on_time_of_scheduled_pct?
        ))
    }

    fn cancelled_arrivals_in_words(&self) -> Option<String> {
        let worst = self.basis.cancelled_max_delay_min?;
        let arrived = self.basis.cancelled_arrived_count;
        Some(format!(
            "{} {} an arrival all the same, {}{} min {}.",
            count(arrived, "cancelled trip"),
            agree(arrived, "has", "have"),
            agree(arrived, "", "the latest "),
            worst.abs(),
            if worst < 0.0 { "early" } else { "late" }
        ))
    }

    /// A rider who comes on time misses a bus that has left, however punctually it arrives.
    fn early_departures_in_words(&self) -> Option<String> {
        let early = self.riders.early_departure_count?;
        let sizes = self.riders.sizes;
        let far = sizes.left_5_min_early_count?;
        let mean = sizes
            .early_departure_mean_min
            .filter(|_| far > 0 || EARLY_WORTH_SAYING * early >= self.trip_count)?;
        Some(format!(
            "{} left early, by {mean} min on average and {} at most{}.",
            count(early, "trip"),
            sizes.early_departure_max_min?,
            if far > 0 {
                format!("; {} by 5 min or more", number(far))
            } else {
                String::new()
            }
        ))
    }
}

impl Figures {
    /// For an answer that is about these figures: counts, the verdict, and whatever stands beside them.
    pub fn summary(&self, scope: &Scope<'_>, policy: &Policy) -> Summary {
        let mut lead = self.lateness_in_words(scope, policy);
        if let Some((median, worst)) = self.median_delay_min.zip(self.max_delay_min) {
            lead += &format!("; the median delay was {median} min and the worst {worst}");
        }
        lead += ".";
        if self.trip_count > 0 || self.verdict != Verdict::TooFewTrips {
            lead += &format!(" {}", self.verdict_in_words(policy));
        }
        // A verdict that counts the cancelled trips has given their number.
        let is_counted = policy.cancelled == Treatment::Against
            && self.evidence.seen_late == 0
            && matches!(self.verdict, Verdict::MetTarget | Verdict::MissedTarget);
        let cancellations = self.cancellations_in_words().filter(|_| !is_counted);
        let rest = cancellations.into_iter().chain(self.asides());
        Summary {
            lead: lead + &self.official_in_words(),
            rest: rest.map(|sentence| format!(" {sentence}")).collect(),
        }
    }

    /// The totals in brief, for an answer that is about something else. [`Self::caveats`] gives the rest.
    pub fn sentences(&self, scope: &Scope<'_>, policy: &Policy) -> String {
        let target = format!("the {}% target", policy.target_pct());
        let verdict = match self.verdict {
            Verdict::MetTarget => format!(", and meets {target}"),
            Verdict::MissedTarget if self.basis.measured_verdict == self.verdict => {
                format!(", and misses {target}")
            }
            Verdict::MissedTarget => format!(
                ", and with {} misses {target}",
                self.other_causes_in_words(policy)
            ),
            Verdict::Undetermined => format!(
                "; the verdict is undetermined, as {} could tip it",
                self.treated_in_words(policy, Treatment::Doubtful)
            ),
            Verdict::TooFewTrips if self.trip_count == 0 => String::new(),
            Verdict::TooFewTrips => ", too few for a verdict".into(),
        };
        let lateness = self.lateness_in_words(scope, policy);
        format!("{lateness}{verdict}.{}", self.official_in_words())
    }

    /// Without its last stop.
    fn lateness_in_words(&self, scope: &Scope<'_>, policy: &Policy) -> String {
        let (subject, when) = (scope.subject(), scope.when());
        match self.trip_count {
            0 => format!(
                "{subject} has no measured trip{when}, and {}, so its lateness cannot be told",
                count(self.flagged_or_excluded_count, "excluded row")
            ),
            _ => format!(
                "{subject} was late ({}) on {}{when}",
                policy.late_in_words(),
                self.late_in_words(),
            ),
        }
    }

    /// In a what-if, a sentence with a space before it.
    pub fn official_in_words(&self) -> String {
        let stated = |official: Official| {
            let verdict = official.verdict.name().replace('_', " ");
            format!(
                " The official figure is {} late: {verdict}.",
                official.share
            )
        };
        self.official.map(stated).unwrap_or_default()
    }

    pub fn adjusted_in_words(&self) -> Option<String> {
        let adjusted = self.adjusted.as_ref()?;
        Some(match adjusted.trip_count {
            0 => "Disclosed exceptions cover every one of these trips; the official figure stands."
                .into(),
            _ => format!(
                "Without the trips under a disclosed exception, {} {} late; the official figure stands.",
                adjusted.late_in_words(),
                agree(adjusted.late_count, "was", "were")
            ),
        })
    }

    fn asides(&self) -> impl Iterator<Item = String> {
        let asides = [
            self.cancelled_arrivals_in_words(),
            self.early_departures_in_words(),
            self.adjusted_in_words(),
        ];
        asides.into_iter().flatten()
    }

    /// All that [`Self::sentences`] leaves unsaid.
    pub fn caveats(&self, scope: &Scope<'_>) -> impl Iterator<Item = Caveat> {
        let asides = self.asides().map(Caveat::from);
        self.exclusions(scope).into_iter().chain(asides)
    }

    pub fn exclusions(&self, scope: &Scope<'_>) -> Option<Caveat> {
        let excluded = self.flagged_or_excluded_count;
        let pointer = if scope.is_filtered() {
            Pointer::WhyEachExcluded
        } else {
            Pointer::WhyExcluded
        };
        let cancelled = self.evidence.cancelled;
        let kinds = [
            (self.flagged_count, "flagged"),
            (cancelled, "cancelled"),
            (
                excluded - self.flagged_count - cancelled,
                "repeated or not in service",
            ),
        ];
        let kinds = kinds.iter().filter(|(rows, _)| *rows > 0);
        let kinds = list(
            kinds.map(|(rows, kind)| format!("{} {kind}", number(*rows))),
            3,
        );
        (excluded > 0).then(|| {
            pointer.after(format!(
                "{} ({kinds}) {} not among the measured trips",
                count(excluded, "row"),
                agree(excluded, "is", "are"),
            ))
        })
    }
}
