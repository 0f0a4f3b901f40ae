//! The figures of any set of trips, and the sentences that state them.

use schemars::JsonSchema;
use serde::Serialize;

use super::scope::Scope;
use super::tally::{Sample, Tally};
use crate::answer::ask::Ask;
use crate::model::capability::CANCELLATIONS;
use crate::model::policy::{Evidence, NEAR_MISS_S, Policy, Verdict};
use crate::model::rounding::{minutes, minutes_from_cs, percent, percent_of_one};
use crate::model::stats::{self, Share};
use crate::model::trip::Status;
use crate::model::words::{agree, count, number};
use crate::store::dataset::Dataset;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Measures {
    pub verdict: Verdict,
    /// Clean trips: the only ones in any figure.
    pub trip_count: u64,
    pub late_count: u64,
    /// Null, like the delays, where there is no clean trip.
    pub late_pct: Option<f64>,
    pub median_delay_min: Option<f64>,
    pub p90_delay_min: Option<f64>,
    pub max_delay_min: Option<f64>,
    /// Not late, but within two minutes of it.
    pub near_miss_count: u64,
    pub flagged_count: u64,
    /// Rows of any status but clean.
    pub flagged_or_excluded_count: u64,
    /// Null where the export does not mark cancellations.
    pub cancelled_count: Option<u64>,
    /// On-time trips over clean, flagged and cancelled ones; null where cancellations are unknown.
    pub on_time_of_scheduled_pct: Option<f64>,
    /// Unrounded, for ranking.
    #[serde(skip)]
    pub median_cs: Option<i64>,
    #[serde(skip)]
    pub evidence: Evidence,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Figures {
    #[serde(flatten)]
    pub official: Measures,
    /// The same without trips under a disclosed exception. Not the official figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adjusted: Option<Box<Measures>>,
}

/// A bare count of late trips.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct LateShare {
    pub trip_count: u64,
    pub late_count: u64,
    pub late_pct: Option<f64>,
}

impl LateShare {
    pub fn share(self) -> Share {
        (self.late_count, self.trip_count)
    }
}

impl From<Share> for LateShare {
    fn from((late, trips): Share) -> Self {
        Self {
            trip_count: trips,
            late_count: late,
            late_pct: percent(late, trips),
        }
    }
}

impl std::fmt::Display for LateShare {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} of {}",
            number(self.late_count),
            count(self.trip_count, "trip")
        )?;
        self.late_pct.map_or(Ok(()), |pct| write!(f, " ({pct}%)"))
    }
}

/// A 95% interval, in percent or percentage points.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl From<stats::Interval> for Interval {
    fn from(interval: stats::Interval) -> Self {
        Self {
            low: percent_of_one(interval.low),
            high: percent_of_one(interval.high),
        }
    }
}

impl Measures {
    fn of(sample: &Sample, policy: &Policy, knows_cancellations: bool) -> Self {
        let (counts, sorted) = (&sample.counts, sample.delays.sorted());
        let evidence = counts.evidence();
        let Evidence {
            clean,
            late,
            cancelled,
            ..
        } = evidence;
        let median_cs = sorted.percentile_cs(50);
        Self {
            verdict: policy.verdict(evidence),
            trip_count: clean,
            late_count: late,
            late_pct: percent(late, clean),
            median_delay_min: median_cs.map(minutes_from_cs),
            p90_delay_min: sorted.percentile_cs(90).map(minutes_from_cs),
            max_delay_min: sorted.max().map(minutes),
            near_miss_count: sorted.len()
                - late
                - sorted.count_below((policy.threshold_s - NEAR_MISS_S).into()),
            flagged_count: counts.of(Status::Flagged),
            flagged_or_excluded_count: counts.rows() - clean,
            cancelled_count: (knows_cancellations || cancelled > 0).then_some(cancelled),
            on_time_of_scheduled_pct: percent(clean - late, evidence.worst_case().1)
                .filter(|_| knows_cancellations),
            median_cs,
            evidence,
        }
    }

    pub fn share(&self) -> Share {
        (self.late_count, self.trip_count)
    }

    pub fn interval(&self) -> Option<Interval> {
        (self.trip_count > 0).then(|| stats::wilson(self.share()).into())
    }

    /// "6 of 8 trips (75%)".
    pub fn late_in_words(&self) -> LateShare {
        self.share().into()
    }

    pub fn verdict_in_words(&self, policy: &Policy) -> String {
        let target = policy.target_in_words();
        match self.verdict {
            Verdict::MissedTarget => format!("That misses {target}."),
            Verdict::MetTarget => format!("That meets {target}."),
            Verdict::TooFewTrips => {
                format!(
                    "That is too few trips to judge against {target}: {} are needed.",
                    policy.min_trips
                )
            }
            Verdict::Undetermined => {
                let unknown = self.evidence.doubtful + self.evidence.cancelled;
                let kind = if self.evidence.cancelled > 0 {
                    "flagged or cancelled trip"
                } else {
                    "flagged trip"
                };
                format!(
                    "Whether it met {target} is undetermined: {} could tip it.",
                    count(unknown, kind)
                )
            }
        }
    }
}

impl Figures {
    pub fn of(tally: &Tally, policy: &Policy, data: &Dataset) -> Self {
        let measure =
            |sample: &Sample| Measures::of(sample, policy, data.capabilities.has(CANCELLATIONS));
        Self {
            official: measure(&tally.official),
            adjusted: tally.adjusted.as_ref().map(|sample| measure(sample).into()),
        }
    }

    /// Counts first, then the target, then whatever stands beside the official figure.
    pub fn sentences(&self, subject: &str, when: &str, policy: &Policy) -> String {
        let official = &self.official;
        let mut text = match official.median_delay_min.zip(official.max_delay_min) {
            Some((median, worst)) => format!(
                "{subject} was late ({}) on {}{when}; the median delay was {median} min and the worst {worst}. {}",
                policy.late_in_words(),
                official.late_in_words(),
                official.verdict_in_words(policy),
            ),
            None => format!(
                "{subject} has no clean trip{when}, and {}, so its lateness cannot be told.",
                count(official.flagged_or_excluded_count, "excluded row")
            ),
        };
        if let Some((cancelled, pct)) = official
            .cancelled_count
            .zip(official.on_time_of_scheduled_pct)
        {
            let verb = agree(cancelled, "was", "were");
            text += &format!(
                " {} {verb} cancelled; {pct}% of all scheduled trips in the export ran on time.",
                count(cancelled, "trip")
            );
        }
        text + &self.adjusted_in_words()
    }

    /// A sentence with a space before it, or nothing.
    pub fn adjusted_in_words(&self) -> String {
        match &self.adjusted {
            None => String::new(),
            Some(adjusted) if adjusted.trip_count == 0 => {
                " Disclosed exceptions cover every one of these trips; the official figure stands."
                    .into()
            }
            Some(adjusted) => format!(
                " Without the trips under a disclosed exception it would be {} late; the official figure stands.",
                adjusted.late_in_words()
            ),
        }
    }

    pub fn note_exclusions(&self, ask: &mut Ask<'_>, scope: &Scope<'_>) {
        let Measures {
            flagged_or_excluded_count: excluded,
            flagged_count: flagged,
            ..
        } = self.official;
        if excluded > 0 {
            let tool = if scope.is_filtered() {
                "list_trip_details"
            } else {
                "get_data_quality_report"
            };
            ask.caveat(format!(
                "{} ({} flagged) {} left out of the figures; {tool} says why.",
                count(excluded, "row"),
                number(flagged),
                agree(excluded, "is", "are"),
            ));
        }
    }
}
