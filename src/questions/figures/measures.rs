//! The figures of any set of trips.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::counts::{LateShare, evidence};
use super::disclose::Disclosures;
use super::tally::{Tally, part};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::capability::CANCELLATIONS;
use crate::model::policy::{Verdict, VerdictCounts};
use crate::model::rounding::percent_of_one;
use crate::model::stats::{self, Share};
use crate::questions::scope::rows::Scope;
use crate::store::grouping::Term;
use crate::store::row::{self, Row};
use crate::store::sql;
use crate::store::statement::named;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Measures {
    pub verdict: Verdict,
    /// Clean trips: the only ones in any figure.
    pub trip_count: u64,
    pub late_count: u64,
    /// Null, like the delays, where there is no clean trip.
    #[serde(skip_deserializing)]
    pub late_pct: Option<f64>,
    #[serde(skip_deserializing)]
    pub median_delay_min: Option<f64>,
    #[serde(skip_deserializing)]
    pub p90_delay_min: Option<f64>,
    #[serde(skip_deserializing)]
    pub max_delay_min: Option<f64>,
    /// Not late, but within two minutes of it.
    #[serde(skip_deserializing)]
    pub near_miss_count: u64,
    #[serde(skip_deserializing)]
    pub flagged_count: u64,
    /// Rows of any status but clean.
    #[serde(skip_deserializing)]
    pub flagged_or_excluded_count: u64,
    /// Null where the export does not mark cancellations.
    #[serde(skip_deserializing)]
    pub cancelled_count: Option<u64>,
    /// On-time trips over clean, flagged and cancelled ones; null where cancellations are unknown.
    #[serde(skip_deserializing)]
    pub on_time_of_scheduled_pct: Option<f64>,
    #[serde(flatten, skip_deserializing)]
    pub basis: VerdictBasis,
    /// Unrounded, for ranking.
    #[serde(skip)]
    pub median_ds: Option<i64>,
    #[serde(skip)]
    pub riders: Riders,
    #[serde(skip)]
    pub evidence: VerdictCounts,
}

/// What a verdict rests on, beside the late share.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema, Deserialize)]
pub struct VerdictBasis {
    /// Of clean trips.
    pub on_time_pct: Option<f64>,
    /// Late trips, and the cancelled or flagged ones that the sealed settings count against.
    pub not_on_time_count: u64,
    pub not_on_time_pct: Option<f64>,
    /// The verdict on clean trips alone.
    pub measured_verdict: Verdict,
    /// Trips that ran, and are flagged.
    pub unmeasured_count: u64,
    /// Clean trips over clean and unmeasured ones.
    pub coverage_pct: Option<f64>,
    /// Where it is undetermined: how many of the trips that could tip it would have to be late for a miss.
    pub late_unmeasured_to_miss: Option<u64>,
    /// Trips marked as cancelled that have an arrival all the same.
    pub cancelled_arrived_count: u64,
    pub cancelled_max_delay_min: Option<f64>,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Official {
    pub verdict: Verdict,
    #[serde(flatten)]
    pub share: LateShare,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Figures {
    #[serde(flatten)]
    pub asked: Measures,
    /// The same without trips under a disclosed exception. Not the official figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adjusted: Option<Box<Measures>>,
    /// In a what-if, the figure under the sealed settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub official: Option<Official>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Riders {
    /// Clean trips that left more than a minute early.
    pub early_departure_count: Option<u64>,
    pub seats_on_late_trips: Option<u64>,
    /// Booked seats over capacity.
    load_pct: Option<f64>,
    #[serde(flatten, skip_deserializing)]
    pub sizes: Sizes,
}

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema, Deserialize)]
pub struct Sizes {
    /// How early those trips left; null where none did.
    pub early_departure_mean_min: Option<f64>,
    pub early_departure_max_min: Option<f64>,
    /// Five minutes or more.
    pub left_5_min_early_count: Option<u64>,
    /// Booked seats times minutes of delay, over late trips.
    pub rider_minutes_lost: Option<u64>,
}

/// A group's first and second key, each `None` for rows that lack it.
pub type Keys = [Option<String>; 2];

pub struct Grouped {
    pub total: Figures,
    pub groups: Vec<(Keys, Figures)>,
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
        Ok(Grouped {
            total: self.figures_in_all(cx, disclosures, total)?,
            groups: match self.grouping.keys.is_empty() {
                true => Vec::new(),
                false => self.figures_of_each(cx, disclosures, groups)?,
            },
        })
    }

    pub fn figures_in_all(
        &self,
        cx: &Context<'_>,
        disclosures: &Disclosures,
        path: &str,
    ) -> Result<Figures> {
        let total = self.total().figures_of_each(cx, disclosures, path)?.pop();
        Ok(total.ok_or(rusqlite::Error::QueryReturnedNoRows)?.1)
    }

    pub fn figures_of_each(
        &self,
        cx: &Context<'_>,
        disclosures: &Disclosures,
        path: &str,
    ) -> Result<Vec<(Keys, Figures)>> {
        let mut asked = self.measures(cx, path)?;
        // SQL gives no group where there is no row.
        if asked.is_empty() && self.grouping.keys.is_empty() {
            asked.push(([Some("all".into()), None], Measures::of_nothing(cx)));
        }
        let beside = |cx: &Context<'_>, scope: &Scope<'_>, name: &str, filter: Option<Term>| {
            let mut tally = self.clone();
            tally.scope = scope;
            tally.grouping.filters.extend(filter);
            tally
                .measures(cx, &format!("{path}.{name}"))
                .map(HashMap::from_iter)
        };
        let adjusted = disclosures
            .has_exceptions()
            .then(|| beside(cx, self.scope, "adjusted", Some(unexcepted())));
        let official = self
            .scope
            .is_what_if(cx)
            .then(|| beside(&cx.official(), &self.scope.official(), "official", None));
        let mut besides = [adjusted.transpose()?, official.transpose()?];
        let each = asked.into_iter().map(|(keys, own)| {
            let of_group = |beside: &mut HashMap<_, _>| {
                beside
                    .remove(&keys)
                    .unwrap_or_else(|| Measures::of_nothing(cx))
            };
            let [adjusted, official] = besides
                .each_mut()
                .map(|beside| beside.as_mut().map(of_group));
            (keys, Figures::new(own, adjusted, official))
        });
        Ok(each.collect())
    }

    /// Of a standing tally. They hold the verdicts and the evidence for them, and no other figure.
    pub fn standings(&self, cx: &Context<'_>) -> Result<Vec<(Keys, Figures)>> {
        self.rows_by_route(cx, sql!("figures/standings.sql"), |row| {
            let evidence = evidence(row)?;
            let mut asked = Measures {
                evidence,
                ..row::read(row)?
            };
            asked.basis.measured_verdict = named(row, "measured_verdict", Verdict::from_name)?;
            asked.basis.unmeasured_count = row.get("unmeasured_count")?;
            asked.riders.sizes.left_5_min_early_count = row.get("far_early_count")?;
            Ok(([row.get("key")?, None], Figures::new(asked, None, None)))
        })
    }

    fn measures(&self, cx: &Context<'_>, path: &str) -> Result<Vec<(Keys, Measures)>> {
        self.rows(cx, sql!("figures/figures.sql"), &[part(path)], |row| {
            Ok(([row.get("key")?, row.get("key_2")?], Measures::read(row)?))
        })
    }
}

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
            basis: row::read(row)?,
            median_ds: row.get("median_ds")?,
            riders: Riders {
                sizes: row::read(row)?,
                ..row::read(row)?
            },
            evidence,
        })
    }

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

    /// The trips that left five minutes early, where they are a tenth of all. No verdict shows that.
    pub fn far_early_departures(&self) -> Option<u64> {
        self.riders
            .sizes
            .left_5_min_early_count
            .filter(|&early| early > 1 && 10 * early >= self.trip_count)
    }

    /// Of every status.
    pub fn row_count(&self) -> u64 {
        self.trip_count + self.flagged_or_excluded_count
    }

    pub fn share(&self) -> Share {
        self.evidence.share()
    }

    /// The late trips among the clean ones.
    pub fn late_in_words(&self) -> LateShare {
        LateShare {
            trip_count: self.trip_count,
            late_count: self.late_count,
            late_pct: self.late_pct,
            on_time_pct: self.basis.on_time_pct,
        }
    }
}

impl Figures {
    /// `left` is without excepted rows, and is kept only where there are any.
    fn new(asked: Measures, left: Option<Measures>, official: Option<Measures>) -> Self {
        Self {
            adjusted: left
                .filter(|left| left.row_count() < asked.row_count())
                .map(Box::new),
            official: official.map(|official| Official {
                verdict: official.verdict,
                share: official.late_in_words(),
            }),
            asked,
        }
    }
}

impl std::ops::Deref for Figures {
    type Target = Measures;

    fn deref(&self) -> &Measures {
        &self.asked
    }
}
