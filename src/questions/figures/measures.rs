//! The figures of any set of trips, and the sentences that state them.

use foldhash::HashMap;
use rusqlite::Row;
use schemars::JsonSchema;
use serde::Serialize;

use super::counts::{LateShare, evidence};
use super::disclose::Disclosures;
use super::tally::{Tally, part, total_part};
use crate::answer::caveat::{Caveat, Pointer};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::capability::CANCELLATIONS;
use crate::model::policy::{Evidence, Policy, Verdict};
use crate::model::rounding::percent_of_one;
use crate::model::stats::{self, Share};
use crate::model::words::{agree, count, number};
use crate::questions::scope::rows::Scope;
use crate::store::grouping::Term;
use crate::store::sql;
use crate::store::statement::named;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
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
    pub median_ds: Option<i64>,
    #[serde(skip)]
    pub riders: Riders,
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

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Riders {
    /// Clean trips that left more than a minute early.
    pub early_departure_count: Option<u64>,
    pub seats_on_late_trips: Option<u64>,
    /// Booked seats over capacity.
    load_pct: Option<f64>,
}

pub struct Grouped {
    pub total: Figures,
    /// By key, which is `None` for rows that lack it.
    pub groups: Vec<(Option<String>, Figures)>,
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

pub fn unexcepted() -> Term {
    Term::new("exception_set", "{} IS NULL")
}

impl Tally<'_> {
    /// Of a measured tally. The paths say where in the answer the total and the groups stand.
    pub fn figures(
        &self,
        cx: &Context<'_>,
        disclosures: &Disclosures,
        [total, groups]: [&str; 2],
    ) -> Result<Grouped> {
        let (official_total, official) = self.measures(cx, total, groups)?;
        let mut adjusted = None;
        if disclosures.has_exceptions() {
            let without = Tally::of(cx, self.scope, self.grouping.clone().only([unexcepted()]))?;
            let (total, groups) = without.measures(
                cx,
                &format!("{total}.adjusted"),
                &format!("{groups}.adjusted"),
            )?;
            adjusted = Some((total, HashMap::from_iter(groups)));
        }
        let (adjusted_total, mut adjusted) = adjusted.unzip();
        let with_adjusted = |(key, official): (Option<String>, Measures)| {
            let left = adjusted.as_mut().map(|groups| {
                groups
                    .remove(&key)
                    .unwrap_or_else(|| Measures::of_nothing(cx))
            });
            (key, Figures::new(official, left))
        };
        Ok(Grouped {
            total: Figures::new(official_total, adjusted_total),
            groups: official.into_iter().map(with_adjusted).collect(),
        })
    }

    fn measures(
        &self,
        cx: &Context<'_>,
        total_path: &str,
        groups_path: &str,
    ) -> Result<(Measures, Vec<Keyed>)> {
        let mut total = Measures::of_nothing(cx);
        let mut groups = Vec::new();
        self.rows(
            cx,
            sql!("figures/figures.sql"),
            &[total_part(total_path), part(groups_path)],
            |row| {
                match row.get("is_total")? {
                    true => total = Measures::read(row)?,
                    false => groups.push((row.get("key")?, Measures::read(row)?)),
                }
                Ok(())
            },
        )?;
        Ok((total, groups))
    }
}

type Keyed = (Option<String>, Measures);

impl Measures {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let evidence = evidence(row)?;
        Ok(Self {
            verdict: named(row, "verdict", Verdict::from_name)?,
            trip_count: evidence.clean,
            late_count: evidence.late,
            late_pct: row.get("late_pct")?,
            median_delay_min: row.get("median_delay_min")?,
            p90_delay_min: row.get("p90_delay_min")?,
            max_delay_min: row.get("max_delay_min")?,
            near_miss_count: row.get("near_miss_count")?,
            flagged_count: row.get("flagged_count")?,
            flagged_or_excluded_count: row.get("flagged_or_excluded_count")?,
            cancelled_count: row.get("cancelled_count")?,
            on_time_of_scheduled_pct: row.get("on_time_of_scheduled_pct")?,
            median_ds: row.get("median_ds")?,
            riders: Riders {
                early_departure_count: row.get("early_departure_count")?,
                seats_on_late_trips: row.get("seats_on_late_trips")?,
                load_pct: row.get("load_pct")?,
            },
            evidence,
        })
    }

    /// SQL gives no group where there is no row.
    fn of_nothing(cx: &Context<'_>) -> Self {
        Self {
            cancelled_count: cx.data.capabilities.has(CANCELLATIONS).then_some(0),
            ..Self::default()
        }
    }

    /// It missed the target, or may have.
    pub fn needs_explaining(&self) -> bool {
        match self.verdict {
            Verdict::MetTarget => false,
            Verdict::TooFewTrips => self.late_count > 0 || self.trip_count == 0,
            Verdict::MissedTarget | Verdict::Undetermined => true,
        }
    }

    /// Of every status.
    pub fn row_count(&self) -> u64 {
        self.trip_count + self.flagged_or_excluded_count
    }

    pub fn share(&self) -> Share {
        self.evidence.share()
    }

    pub fn interval(&self) -> Option<Interval> {
        (self.trip_count > 0).then(|| stats::wilson(self.share()).into())
    }

    /// "6 of 8 trips (75%)".
    pub fn late_in_words(&self) -> LateShare {
        LateShare {
            trip_count: self.trip_count,
            late_count: self.late_count,
            late_pct: self.late_pct,
        }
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
    /// `left` is without excepted rows, and is kept only where there are any.
    fn new(official: Measures, left: Option<Measures>) -> Self {
        Self {
            adjusted: left
                .filter(|left| left.row_count() < official.row_count())
                .map(Box::new),
            official,
        }
    }

    /// Counts first, then the target, then whatever stands beside the official figure.
    pub fn sentences(&self, scope: &Scope<'_>, policy: &Policy) -> String {
        let subject = scope.subject();
        let when = scope.when();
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

    pub fn exclusions(&self, scope: &Scope<'_>) -> Option<Caveat> {
        let excluded = self.official.flagged_or_excluded_count;
        let pointer = if scope.is_filtered() {
            Pointer::WhyEachExcluded
        } else {
            Pointer::WhyExcluded
        };
        (excluded > 0).then(|| {
            pointer.after(format!(
                "{} ({} flagged) {} left out of the figures",
                count(excluded, "row"),
                number(self.official.flagged_count),
                agree(excluded, "is", "are"),
            ))
        })
    }
}
